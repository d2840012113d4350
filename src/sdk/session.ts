// Wires the parts into one conversation. The chat, piped runs and query() all drive this.
import { type Approve, modelGate } from '../agent/approvals.ts';
import { compact } from '../agent/compaction.ts';
import type { AgentEvent, Ending } from '../agent/events.ts';
import { Journal } from '../agent/journal.ts';
import { type Agent, closeOpenCalls, runTurn } from '../agent/loop.ts';
import type { Setup } from '../config/load.ts';
import { fitDefinitions } from '../context/abridge.ts';
import { roomForSearch } from '../context/allowance.ts';
import { canCompact } from '../context/summary.ts';
import type { PermissionMode } from '../core/config.ts';
import type { Entry, Prompt } from '../core/entry.ts';
import { messageOf } from '../core/errors.ts';
import type { Elicit } from '../mcp/host.ts';
import { ModelClient } from '../model/client.ts';
import { DEFAULT_MODEL, profileOf } from '../model/profile.ts';
import { Archive } from '../session/archive.ts';
import type { SessionLog } from '../session/log.ts';
import { BuiltIns } from '../tools/built-ins.ts';
import { Loadout } from './loadout.ts';
import { type Status, statusOf } from './status.ts';
import { Workbench } from './workbench.ts';

export interface SessionOptions {
  /** The id of a session to go on with, or `true` for the folder's latest. */
  resume?: string | true | undefined;
  approve?: Approve | undefined;
  elicit?: Elicit | undefined;
  /** Someone is typing, so starting servers must not take every core. */
  gently?: boolean;
}

/** What the user can change as the session runs. Without a model, the session keeps the one it has. */
export interface Choices {
  model: string | undefined;
  mode: PermissionMode;
  portable: boolean;
}

/** Opens the log, and starts the servers in the background. */
export function openSession(setup: Setup, options: SessionOptions = {}): Session {
  const session = new Session(setup, options);
  session.bench.pool.start({ gently: options.gently });
  return session;
}

export class Session {
  readonly bench: Workbench;
  readonly archive: Archive;
  readonly #approve: Approve | undefined;
  readonly #model: ModelClient;
  readonly #listeners = new Set<(event: AgentEvent) => void>();
  /** Warnings from before anybody listened. */
  readonly #unheard: AgentEvent[] = [];
  #choices: Choices;
  #agent: Agent;
  #status: Status | undefined;

  constructor(setup: Setup, { resume, approve, elicit }: SessionOptions) {
    const { config } = setup;
    this.bench = new Workbench(setup, elicit);
    this.archive = new Archive(config.folders.data, config.folders.cwd);
    this.#approve = approve;
    this.#model = new ModelClient(config.api, this.bench.scrubber);
    this.#choices = { model: config.model, mode: config.permissionMode, portable: config.search.portable };
    this.#agent = this.#agentOn(this.#open(resume));
    this.bench.pool.subscribe(() => this.#emit({ type: 'state' }));
    this.bench.onTrouble((text) => this.#emit({ type: 'warning', text }));
  }

  get id(): string {
    return this.#agent.journal.log.id;
  }

  get entries(): readonly Entry[] {
    return this.#agent.journal.log.entries;
  }

  get choices(): Readonly<Choices> {
    return this.#choices;
  }

  get status(): Status {
    this.#status ??= statusOf(this.#agent.journal.situation, this.#choices.mode);
    return this.#status;
  }

  get loadout(): Loadout {
    return new Loadout(this.#agent.journal, this.bench.store, () => this.#emit({ type: 'state' }));
  }

  subscribe(listener: (event: AgentEvent) => void): void {
    this.#listeners.add(listener);
    for (const event of this.#unheard.splice(0)) listener(event);
  }

  choose(choices: Partial<Choices>): void {
    this.#choices = { ...this.#choices, ...choices };
    this.#emit({ type: 'state' });
  }

  /** Never rejects. One turn or compaction runs at a time. */
  async ask(prompt: Prompt, signal: AbortSignal): Promise<Ending> {
    try {
      return await runTurn(this.#agent, prompt, signal);
    } catch (error) {
      return { kind: 'failed', message: this.bench.scrubber.text(messageOf(error)) };
    }
  }

  /** Says why not, if it did not compact. */
  async compact(focus: string, signal: AbortSignal): Promise<string | undefined> {
    if (!canCompact(this.#agent.journal.history, undefined)) return 'There is nothing to compact yet.';
    closeOpenCalls(this.#agent);
    return (await compact(this.#agent, { focus }, signal))?.message;
  }

  /** Leaves this log for a new one, or for a saved one. The servers stay as they are. */
  switchTo(resume?: string): void {
    if (resume === this.id) return;
    const next = this.#agentOn(this.#open(resume));
    this.#agent.journal.log.close();
    this.#agent = next;
    this.#emit({ type: 'state' });
  }

  async close(): Promise<void> {
    this.#listeners.clear();
    await this.bench.close();
    this.#agent.journal.log.close();
  }

  #open(resume: SessionOptions['resume']): SessionLog {
    if (resume === undefined) return this.archive.create();
    return resume === true ? this.archive.resumeLatest() : this.archive.resume(resume);
  }

  #agentOn(log: SessionLog): Agent {
    const { bench } = this;
    const { config, store, policy, pool, scrubber } = bench;
    const savedModel = log.entries.findLast((entry) => entry.type === 'head')?.model;
    const delivery = (): Status['decision']['delivery'] => journal.history.head?.delivery ?? null;
    const builtIns = new BuiltIns(bench, {
      catalog: () => pool.catalog,
      find: (query, limit, signal) => bench.find(query, limit, signal),
      waitFor: (servers, signal) => pool.waitFor(servers, signal),
      fit: (definitions) => fitDefinitions(definitions, roomForSearch(journal.situation.profile, journal.budget.total)),
      isSearching: () => delivery() !== null,
    });
    const journal: Journal = new Journal(
      log,
      scrubber,
      () => ({
        config,
        policy,
        profile: profileOf(this.#choices.model ?? savedModel ?? DEFAULT_MODEL, config.contextWindow),
        catalog: pool.catalog,
        pins: store.user.pins,
        portable: this.#choices.portable,
        builtIns: (mode, previous) => builtIns.definitions(mode, previous),
      }),
      (event) => this.#emit(event),
    );
    const authority = {
      policy,
      store,
      approve: this.#approve,
      catalog: () => pool.catalog,
      standing: () => ({ mode: this.#choices.mode, ownFolder: log.overflowFolder }),
    };
    return {
      journal,
      scrubber,
      pool,
      model: this.#model,
      reach: () => ({ pool, policy, builtIns: builtIns.runnable(delivery()), tellsCause: delivery() !== null }),
      foresee: (prompt, signal) => pool.settle(signal).then(() => bench.finder.foresee(pool.catalog, prompt)),
      gate: (id) => modelGate(authority, id),
    };
  }

  #emit(event: AgentEvent): void {
    if (event.type === 'entry' || event.type === 'state') this.#status = undefined;
    if (event.type === 'request' && this.#agent.journal.history.head?.delivery)
      this.bench.finder.anticipate(this.bench.pool.catalog);
    if (event.type === 'warning' && this.#listeners.size === 0) this.#unheard.push(event);
    for (const listener of this.#listeners) listener(event);
  }
}
