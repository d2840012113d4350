// The agent's hand on the log: it writes what the context manager plans, and announces every entry.
import { type Budget, budgetOf } from '../context/budget.ts';
import type { Change } from '../context/head.ts';
import { type History, historyOf } from '../context/history.ts';
import { type Plan, plan, type Situation } from '../context/plan.ts';
import type { Entry } from '../core/entry.ts';
import type { Scrubber } from '../core/scrubber.ts';
import type { SessionLog } from '../session/log.ts';
import type { AgentEvent } from './events.ts';

export class Journal {
  readonly log: SessionLog;
  readonly emit: (event: AgentEvent) => void;
  readonly #scrubber: Scrubber;
  readonly #surroundings: () => Omit<Situation, 'entries'>;
  readonly #warned = new Set<string>();

  constructor(
    log: SessionLog,
    scrubber: Scrubber,
    surroundings: () => Omit<Situation, 'entries'>,
    emit: (event: AgentEvent) => void,
  ) {
    this.log = log;
    this.emit = emit;
    this.#scrubber = scrubber;
    this.#surroundings = surroundings;
  }

  get situation(): Situation {
    return { ...this.#surroundings(), entries: this.log.entries };
  }

  get history(): History {
    return historyOf(this.log.entries);
  }

  get budget(): Budget {
    return budgetOf(this.log.entries);
  }

  record(given: Entry): void {
    const entry =
      given.type === 'user' || given.type === 'notice' ? { ...given, text: this.#scrubber.text(given.text) } : given;
    this.log.append(entry);
    this.emit({ type: 'entry', entry });
  }

  tell(text: string): void {
    this.record({ type: 'notice', text: `[${text}]` });
  }

  /** Writes a new head. Notices wait for the next request, since more may have changed by then. */
  change(change: Change): void {
    const { head, problem } = plan(this.situation, change);
    if (head && !problem) this.record(head);
  }

  /** Brings the log up to date for a request, unless the plan has a problem. */
  prepare(): Plan {
    const planned = plan(this.situation);
    if (planned.problem) return planned;
    for (const entry of [...(planned.head ? [planned.head] : []), ...planned.notices]) this.record(entry);
    for (const text of planned.warnings) this.warnOnce(text);
    return planned;
  }

  warnOnce(text: string): void {
    if (!this.#warned.has(text)) this.emit({ type: 'warning', text });
    this.#warned.add(text);
  }
}
