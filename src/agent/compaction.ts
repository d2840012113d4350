// Replaces the history with a summary. A history too long for one request is summarized in parts, each with the
// notes so far. Until the last part is done nothing is written, so a failure loses nothing.

import { allowanceOf } from '../context/allowance.ts';
import { wordsOf } from '../context/history.ts';
import { firstPart, framedSummary, summaryRequest, summaryTokens, transcriptOf } from '../context/summary.ts';
import type { Prompt, Usage } from '../core/entry.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { cut } from '../core/text.ts';
import { BYTES_PER_TOKEN, estimateTokens } from '../core/tokens.ts';
import type { Definition } from '../core/tool.ts';
import type { ModelClient } from '../model/client.ts';
import type { Failure } from '../model/failure.ts';
import { addUsage } from '../model/price.ts';
import type { Journal } from './journal.ts';

const SMALLEST_PART_TOKENS = 250;

export interface Compactor {
  journal: Journal;
  model: ModelClient;
  scrubber: Scrubber;
}

export interface Occasion {
  /** The prompt that is being answered. Without one, the user asked for this. */
  open?: Prompt | undefined;
  focus?: string;
  /** Tools to keep beside the usual ones. */
  add?: Definition[];
}

export async function compact(
  { journal, model, scrubber }: Compactor,
  { open, focus = '', add }: Occasion,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const { profile } = journal.situation;
  const tokensBefore = journal.budget.total;
  const usages: Usage[] = [];
  let [rest, notes] = [transcriptOf(journal.history), ''];
  let partTokens = Math.floor(0.8 * allowanceOf(profile).request) - summaryTokens(profile);
  journal.emit({ type: 'compacting' });

  while (rest !== '') {
    const part = firstPart(rest, partTokens);
    const answer = await model.ask(summaryRequest(profile, notes, part, scrubber.text(focus)), {
      signal,
      onEvent: () => {},
      onRetry: (retry) => journal.emit({ type: 'retry', retry }),
    });
    if ('failure' in answer) {
      if (answer.failure.kind !== 'too-long' || estimateTokens(part) < SMALLEST_PART_TOKENS) return answer.failure;
      partTokens = Math.floor(estimateTokens(part) / 2);
      continue;
    }
    const written = wordsOf(answer.reply).trim();
    if (!written || answer.reply.stopReason === 'refusal')
      return { kind: 'fatal', message: 'The model wrote no summary, so the conversation is unchanged.' };
    usages.push(answer.reply.usage);
    [rest, notes] = [rest.slice(part.length), cut(scrubber.text(written), summaryTokens(profile) * BYTES_PER_TOKEN)];
  }
  journal.change({ reason: 'compaction', add, summary: framedSummary(notes, open), usage: addUsage(usages) });
  journal.emit({ type: 'compacted', trigger: open ? 'auto' : 'manual', tokensBefore });
  return undefined;
}
