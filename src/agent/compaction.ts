// Replaces the history with a summary. A history too long for one request is summarized in parts, each with the
// notes so far. Until the last part is done nothing is written, so a failure loses nothing.
import { getAllowance } from '../context/budget.ts';
import { firstPart, framedSummary, renderTranscript, summaryRequest, summaryTokens } from '../context/compaction.ts';
import { lastPrompt, listSteering } from '../context/history.ts';
import { findOpenImages } from '../context/images.ts';
import { BYTES_PER_TOKEN, ellipsize, estimateTokens } from '../platform/text.ts';
import { addUsage } from '../providers/models.ts';
import { MAX_EMPTY_RETRIES } from '../providers/reply.ts';
import type { Prompt } from '../types/log.ts';
import { replyText, type TokenUsage } from '../types/messages.ts';
import type { ModelFailure } from '../types/provider.ts';
import type { ToolDefinition } from '../types/tools.ts';
import { afterCompaction, beforeCompaction } from './hooks.ts';
import type { TurnContext } from './session-state.ts';

const MIN_PART_TOKENS = 250;

interface CompactionOptions {
  /** The prompt that is being answered. Without one, the user asked for this. */
  open?: Prompt | undefined;
  focus?: string;
  /** Tools to keep beside the usual ones. */
  add?: ToolDefinition[] | undefined;
}

/** Compacts in the middle of a turn, whose prompt stays word for word. */
export function compactTurn(turn: TurnContext, add?: ToolDefinition[]): Promise<ModelFailure | undefined> {
  return compact({ open: lastPrompt(turn.state.log.entries), add }, turn);
}

export async function compact(
  { open, focus = '', add }: CompactionOptions,
  turn: TurnContext,
): Promise<ModelFailure | undefined> {
  const { services, state, signal } = turn;
  const { model, redactor } = services;
  const trigger = open ? 'auto' : 'manual';
  const objection = await beforeCompaction(trigger, focus, turn);
  if (objection) return { kind: 'fatal', message: objection };
  const { profile } = state;
  const tokensBefore = state.budget.total;
  const usages: TokenUsage[] = [];
  let emptyInARow = 0;
  let [rest, notes] = [renderTranscript(state.history), ''];
  let partTokens = Math.floor(0.8 * getAllowance(profile).request) - summaryTokens(profile);
  state.events.emit({ type: 'compacting' });

  while (rest !== '') {
    const part = firstPart(rest, partTokens);
    const response = await model.ask(summaryRequest(profile, notes, part, redactor.text(focus)), {
      signal,
      onEvent: () => {},
      onRetry: (retry) => state.events.emit({ type: 'retry', retry }),
    });
    if ('failure' in response) {
      if (response.failure.kind !== 'too-long' || estimateTokens(part) < MIN_PART_TOKENS) return response.failure;
      partTokens = Math.floor(estimateTokens(part) / 2);
      continue;
    }
    const written = replyText(response.reply).trim();
    usages.push(response.reply.usage);
    emptyInARow = written ? 0 : emptyInARow + 1;
    if (emptyInARow > MAX_EMPTY_RETRIES || response.reply.stopReason === 'refusal')
      return { kind: 'fatal', message: 'The model wrote no summary, so the conversation is unchanged.' };
    if (!written) continue;
    rest = rest.slice(part.length);
    notes = ellipsize(redactor.text(written), summaryTokens(profile) * BYTES_PER_TOKEN);
  }
  const images = open && findOpenImages(state.history, open);
  state.changePrefix({
    reason: 'compaction',
    add,
    images,
    summary: framedSummary(notes, open ? [open, ...listSteering(state.log.entries, open)] : []),
    usage: addUsage(usages),
  });
  state.events.emit({ type: 'compacted', trigger, tokensBefore });
  await afterCompaction(turn);
  return undefined;
}
