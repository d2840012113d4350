// The one loop: a prompt, then replies and their calls, until the model has answered.
import { randomUUID } from 'node:crypto';
import { fitDefinitions } from '../context/abridge.ts';
import { allowanceOf } from '../context/allowance.ts';
import { entryTokens } from '../context/budget.ts';
import { callsOf, openCalls } from '../context/history.ts';
import type { Prompt, Reply } from '../core/entry.ts';
import { compact, count } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';
import type { Failure } from '../model/failure.ts';
import type { Received } from '../model/reply.ts';
import { type Asker, askModel, compactTurn } from './asking.ts';
import { type Caller, closeCall, runCalls } from './calls.ts';
import type { Ending } from './events.ts';

/** How many replies in a row may be cut short before the turn is given up. */
const MOST_CUT_REPLIES = 5;

/** The stops after which the model is told something and goes on. */
const CUT_SHORT: Record<string, string> = {
  max_tokens: 'Your reply was cut off at the output limit (max_tokens). Go on from there, in smaller pieces.',
  model_context_window_exceeded: 'Your reply was cut off because the context was full. Go on from there.',
  schema_enforcement_failed: 'Your reply did not fit its schema, so none of its calls ran. Try again.',
  pause_turn: 'Your turn was paused. Go on.',
  compaction: 'Your turn was paused. Go on.',
  server_timeout: 'Your reply was cut off by a time-out. Go on from there.',
};

export interface Agent extends Asker, Caller {
  /** The tools that a prompt very likely needs. */
  foresee(prompt: string, signal: AbortSignal): Promise<Tool[]>;
}

export async function runTurn(agent: Agent, prompt: Prompt, signal: AbortSignal): Promise<Ending> {
  const { journal, pool } = agent;
  const { config, profile } = journal.situation;
  if (entryTokens(prompt) > allowanceOf(profile).request)
    return failed(
      `The prompt has ~${compact(entryTokens(prompt))} tokens, too many for a ${compact(profile.window)} window. Put the text in a file, and name that.`,
    );
  closeOpenCalls(agent, 'Interrupted. It may or may not have taken effect.');
  journal.record(prompt);
  await pool.ready(signal);
  if (config.ranking.preload) await preload(agent, prompt, signal);

  let [answer, cutInARow] = ['', 0];
  for (let turns = 0; !signal.aborted; turns++) {
    if (turns === config.maxTurns)
      return { kind: 'max-turns', message: `Stopped at the limit of ${count(turns, 'turn')} (--max-turns).` };
    const received = await askModel(agent, signal);
    if ('failure' in received) return endingOf(received.failure);
    const { reply, unfinished } = recordReply(agent, received);
    const [calls, stop] = [callsOf(reply), reply.stopReason];
    const cutShort = CUT_SHORT[stop ?? ''];
    // An answer that was cut short goes on in the next reply. Text before a call was only narration.
    answer =
      calls.length > 0 ? '' : answer + reply.content.map((block) => (block.type === 'text' ? block.text : '')).join('');

    if (stop === 'refusal') {
      closeOpenCalls(agent, 'Not run, since the reply ended in a refusal.');
      return failed('The model refused to go on. Put the request another way, or start afresh.');
    }
    if (calls.length === 0 && !cutShort)
      return answer.trim()
        ? { kind: 'answered', text: answer, stopReason: stop }
        : failed('The model ended its turn without an answer.');

    const whole = stop === 'schema_enforcement_failed' ? [] : calls.filter((call) => !unfinished.includes(call.id));
    for (const call of calls.filter((one) => !whole.includes(one)))
      closeCall(
        journal,
        call,
        `This call did not arrive whole, so it was not run. ${cutShort ?? 'Send it again, with valid JSON.'}`,
      );
    await runCalls(agent, whole, signal);

    cutInARow = cutShort || whole.length === 0 ? cutInARow + 1 : 0;
    if (cutInARow > MOST_CUT_REPLIES) return failed(`${cutInARow} replies in a row were incomplete (${stop}).`);
    const failure = stop === 'model_context_window_exceeded' ? await compactTurn(agent, signal) : undefined;
    if (failure) return endingOf(failure);
    if (cutShort && whole.length === calls.length) journal.tell(cutShort);
  }
  closeOpenCalls(agent, 'Interrupted before it ran.');
  return { kind: 'interrupted' };
}

/** Only before the first reply: later, a new head would cost the cache more than the search that it saves. */
async function preload({ journal, foresee }: Agent, prompt: Prompt, signal: AbortSignal): Promise<void> {
  if (journal.log.entries.some(({ type }) => type === 'assistant')) return;
  const definitions = (await foresee(prompt.text, signal)).map(({ definition }) => definition);
  const add = fitDefinitions(definitions, allowanceOf(journal.situation.profile).found);
  if (add.length > 0) journal.change({ reason: 'load', add });
}

export function closeOpenCalls({ journal }: Pick<Agent, 'journal'>, why: string): void {
  for (const call of openCalls(journal.log.entries)) closeCall(journal, call, why);
}

/** Some endpoints repeat the ids of calls, or make ids that the API would refuse when they come back. */
function recordReply({ journal, scrubber }: Agent, received: Received): { reply: Reply; unfinished: string[] } {
  const used = new Set(journal.log.entries.flatMap(callsOf).map(({ id }) => id));
  const unfinished: string[] = [];
  const content = received.reply.content.map((block) => {
    if (block.type !== 'tool_use') return block.type === 'text' ? scrubber.json(block) : block;
    const id = /^[\w-]+$/.test(block.id ?? '') && !used.has(block.id) ? block.id : `toolu_${randomUUID()}`;
    used.add(id);
    if (received.unfinished.includes(block)) unfinished.push(id);
    return { ...scrubber.json(block), id, name: block.name?.toWellFormed() || 'unnamed' };
  });
  const reply = { ...received.reply, content };
  journal.record(reply);
  return { reply, unfinished };
}

function endingOf({ kind, message }: Failure): Ending {
  return kind === 'aborted' ? { kind: 'interrupted' } : failed(message);
}

function failed(message: string): Ending {
  return { kind: 'failed', message };
}
