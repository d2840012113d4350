// Gets the next reply. Where the API refuses a request for a reason that a new head can mend, it writes one.
import { definitionTokens } from '../context/abridge.ts';
import { allowanceOf } from '../context/allowance.ts';
import { entryTokens } from '../context/budget.ts';
import type { Decision } from '../context/decision.ts';
import { justFound, lastPrompt } from '../context/history.ts';
import { requestOf } from '../context/request.ts';
import { canCompact } from '../context/summary.ts';
import { sum } from '../core/tokens.ts';
import type { ServerPool } from '../mcp/pool.ts';
import type { Answer, Request } from '../model/client.ts';
import type { Failure } from '../model/failure.ts';
import { type Compactor, compact } from './compaction.ts';

type Repair = Failure['kind'] | 'nearly-full';

/** How often one reply may need each kind of repair. */
const MOST_REPAIRS: Partial<Record<Failure['kind'], number>> = { 'too-long': 2, signature: 1, 'bad-tool': 25 };
/** A history that is less of the window than this is not what fills it. */
const WORTH_COMPACTING = 0.1;

export interface Asker extends Compactor {
  pool: ServerPool;
}

export async function askModel(asker: Asker, signal: AbortSignal): Promise<Answer> {
  const { journal, model } = asker;
  for (const repaired: Repair[] = []; ; ) {
    const { decision, problem } = journal.prepare();
    if (problem) return { failure: { kind: 'fatal', message: problem } };
    if (repaired.length === 0 && isNearlyFull(asker)) {
      // Were it to drop what a search has just found, a small window would search and compact for ever.
      const failure = await compact(
        asker,
        { open: lastPrompt(journal.log.entries), add: justFound(journal.history) },
        signal,
      );
      if (failure) return { failure };
      repaired.push('nearly-full');
      continue;
    }
    const { config, profile, entries } = journal.situation;
    const request = requestOf(entries, {
      profile,
      effort: config.effort,
      thirdParty: config.api.thirdPartyHost !== undefined,
    });
    journal.emit({ type: 'request' });
    const answer = await model.ask(request, {
      signal,
      onEvent: (event) => journal.emit({ type: 'stream', event }),
      onRetry: (retry) => journal.emit({ type: 'retry', retry }),
    });
    if ('reply' in answer) return answer;

    const { kind } = answer.failure;
    const mayRepair = repaired.filter((earlier) => earlier === kind).length < (MOST_REPAIRS[kind] ?? 0);
    const remaining = mayRepair ? await repair(asker, answer.failure, request, decision, signal) : answer.failure;
    if (remaining) return { failure: advise(remaining, decision, config.api.thirdPartyHost) };
    repaired.push(kind);
  }
}

export function compactTurn(asker: Asker, signal: AbortSignal): Promise<Failure | undefined> {
  return compact(asker, { open: lastPrompt(asker.journal.log.entries) }, signal);
}

function isNearlyFull({ journal }: Asker): boolean {
  const { profile, entries } = journal.situation;
  const { total, passing } = journal.budget;
  if (total <= allowanceOf(profile).request) return false;
  const open = lastPrompt(entries);
  const staying = (open ? entryTokens(open) : 0) + sum(justFound(journal.history), definitionTokens);
  return passing - staying > WORTH_COMPACTING * profile.window && canCompact(journal.history, open);
}

/** Returns the failure that remains, if any does. */
async function repair(
  asker: Asker,
  failure: Failure,
  request: Request,
  decision: Decision,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const { journal, pool } = asker;
  if (failure.kind === 'signature') {
    journal.change({ reason: 'signature' });
    return undefined;
  }
  if (failure.kind === 'bad-tool') {
    const sent = request.tools?.[failure.index];
    const name = sent && 'name' in sent ? sent.name : '';
    if (!journal.history.loaded.has(name)) return failure;
    const tool = pool.catalog.get(name);
    if (tool) pool.setAside(tool, failure.message);
    journal.change({ reason: 'rejected', drop: [name] });
    journal.tell(`The API rejected the definition of ${name}, so that tool cannot be used.`);
    journal.warnOnce(`${tool?.fullName ?? name} is set aside. ${failure.message}`);
    return undefined;
  }
  const { loaded, total } = journal.budget;
  if (
    !decision.delivery &&
    !decision.forbidden &&
    loaded > total / 2 &&
    loaded > WORTH_COMPACTING * journal.situation.profile.window
  ) {
    journal.change({ reason: 'search', overflowed: true });
    return undefined;
  }
  return canCompact(journal.history, lastPrompt(journal.log.entries)) ? compactTurn(asker, signal) : failure;
}

function advise(failure: Failure, { delivery }: Decision, thirdPartyHost: string | undefined): Failure {
  const adding = (advice: string): Failure => ({
    ...failure,
    message: `${failure.message.replace(/\.$/, '')}. ${advice}`,
  });
  if (failure.kind === 'too-long')
    return adding(
      'Shorten the prompt or load fewer tools. If the model has a smaller window than toolscout assumes, give --context-window.',
    );
  const unexplained = failure.kind === 'bad-request' || failure.kind === 'bad-tool';
  return unexplained && delivery === 'native' && thirdPartyHost
    ? adding(
        `${thirdPartyHost} may not support native tool search. Use --portable (or /portable), which works on any endpoint.`,
      )
    : failure;
}
