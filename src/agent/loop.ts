// The one loop: a prompt, then replies and their calls, until the model has answered.
import { randomUUID } from 'node:crypto';
import type { ToolUseBlock } from '@anthropic-ai/sdk/resources/messages';
import { fitDefinitions } from '../context/abridge.ts';
import { allowanceOf } from '../context/allowance.ts';
import { entryTokens } from '../context/budget.ts';
import { callsOf, openCalls, wordsOf } from '../context/history.ts';
import type { Prompt } from '../core/entry.ts';
import { compact, count } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';
import type { Failure } from '../model/failure.ts';
import type { Received } from '../model/reply.ts';
import { type Asker, askModel, compactTurn } from './asking.ts';
import { type Caller, closeCall, INTERRUPTED, NEVER_RAN, runCalls } from './calls.ts';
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

type Calls = Record<'whole' | 'broken', ToolUseBlock[]>;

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
  closeOpenCalls(agent);
  journal.record(prompt);
  if (agent.scrubber.text(prompt.text) !== prompt.text.toWellFormed())
    journal.warnOnce('A configured secret was taken out of the prompt.');
  await pool.ready(signal);
  if (config.ranking.preload) await preload(agent, prompt, signal);

  let [answer, cutInARow] = ['', 0];
  for (let turns = 0; !signal.aborted; turns++) {
    if (turns === config.maxTurns)
      return { kind: 'max-turns', message: `Stopped at the limit of ${count(turns, 'turn')} (--max-turns).` };
    const received = await askModel(agent, signal);
    if ('failure' in received) return endingOf(received.failure);
    const { whole, broken } = recordReply(agent, received);
    const stop = received.reply.stopReason;
    const [cutShort, hasCalls] = [CUT_SHORT[stop ?? ''], whole.length + broken.length > 0];
    // An answer that was cut short goes on in the next reply. Text before a call was only narration.
    answer = hasCalls ? '' : answer + agent.scrubber.text(wordsOf(received.reply));

    if (stop === 'refusal') {
      closeOpenCalls(agent, 'Not run, since the reply ended in a refusal.');
      return failed('The model refused to go on. Put the request another way, or start afresh.');
    }
    if (!hasCalls && !cutShort)
      return answer.trim()
        ? { kind: 'answered', text: answer, stopReason: stop }
        : failed('The model ended its turn without an answer.');

    const advice = cutShort ?? 'Send it again, with valid JSON.';
    for (const call of broken) closeCall(journal, call, `This call did not arrive whole, so it was not run. ${advice}`);
    await runCalls(agent, whole, signal);

    cutInARow = cutShort || whole.length === 0 ? cutInARow + 1 : 0;
    if (cutInARow > MOST_CUT_REPLIES) return failed(`${cutInARow} replies in a row were incomplete (${stop}).`);
    const failure = stop === 'model_context_window_exceeded' ? await compactTurn(agent, signal) : undefined;
    if (failure) return endingOf(failure);
    if (cutShort && broken.length === 0) journal.tell(cutShort);
  }
  closeOpenCalls(agent, NEVER_RAN);
  return { kind: 'interrupted' };
}

/** Only before the first reply: later, a new head would cost the cache more than the search that it saves. */
async function preload({ journal, foresee }: Agent, prompt: Prompt, signal: AbortSignal): Promise<void> {
  if (journal.log.entries.some(({ type }) => type === 'assistant')) return;
  const definitions = (await foresee(prompt.text, signal)).map(({ definition }) => definition);
  const add = fitDefinitions(definitions, allowanceOf(journal.situation.profile).found);
  if (add.length > 0) journal.change({ reason: 'load', add });
}

export function closeOpenCalls({ journal }: Pick<Agent, 'journal'>, why = INTERRUPTED): void {
  for (const call of openCalls(journal.log.entries)) closeCall(journal, call, why);
}

/**
 * Logs the reply, and gives its calls with the very input that the model sent. Some endpoints repeat the ids of calls,
 * or make ids that the API would refuse when they come back.
 */
function recordReply({ journal, scrubber }: Agent, { reply, unfinished }: Received): Calls {
  const used = new Set(journal.log.entries.flatMap(callsOf).map(({ id }) => id));
  const calls: Calls = { whole: [], broken: [] };
  const content = reply.content.map((block) => {
    if (block.type !== 'tool_use') return block.type === 'text' ? scrubber.json(block) : block;
    const id = /^[\w-]+$/.test(block.id ?? '') && !used.has(block.id) ? block.id : `toolu_${randomUUID()}`;
    const call = { ...block, id, name: block.name || 'unnamed' };
    used.add(id);
    calls[unfinished.includes(block) || reply.stopReason === 'schema_enforcement_failed' ? 'broken' : 'whole'].push(
      call,
    );
    return scrubber.json(call);
  });
  journal.record({ ...reply, content });
  return calls;
}

function endingOf({ kind, message }: Failure): Ending {
  return kind === 'aborted' ? { kind: 'interrupted' } : failed(message);
}

function failed(message: string): Ending {
  return { kind: 'failed', message };
}
