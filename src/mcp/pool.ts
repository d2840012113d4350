// Owns every connection, and publishes what they offer as immutable catalog snapshots.
import { Catalog } from '../catalog/catalog.ts';
import { withKeys } from '../catalog/schema-keys.ts';
import { messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { ServerState } from '../core/server.ts';
import { count } from '../core/text.ts';
import { sum } from '../core/tokens.ts';
import { failure, type Outcome, type RunContext, type Tool } from '../core/tool.ts';
import { waitAtMost } from '../core/waiting.ts';
import type { Host } from './host.ts';
import { getPrompt } from './prompts.ts';
import { outcomeOf } from './results.ts';
import { connectStaggered } from './stagger.ts';
import { Supervisor } from './supervisor.ts';

/** How long a search, or anything else that needs the whole catalog, waits for servers. */
const SERVER_WAIT_MS = 5000;
const FIRST_REQUEST_WAIT_MS = 2000;

export class ServerPool {
  readonly #host: Host;
  readonly #servers: Map<string, Supervisor>;
  readonly #listeners = new Set<() => void>();
  /** Tools whose definition the API rejected, and why. */
  readonly #setAside = new Map<Tool, string>();
  #catalog: Catalog;
  #startedAt = 0;

  constructor(host: Host) {
    this.#host = host;
    this.#servers = new Map(
      host.config.mcp.servers.map((config) => [
        config.name,
        new Supervisor(config, host, () => this.#publish(config.name)),
      ]),
    );
    this.#catalog = new Catalog([...this.#servers.values()].map(({ state }) => state));
  }

  get catalog(): Catalog {
    return this.#catalog;
  }

  /** Starts every server in the background, or only one. */
  start({ only, gently }: { only?: string | undefined; gently?: boolean | undefined } = {}): void {
    this.#startedAt = performance.now();
    for (const [name, server] of this.#servers) if (name !== (only ?? name)) void server.disable();
    const needed = [...this.#servers.values()].filter((server) => server.recall());
    if (gently) connectStaggered(needed);
    else for (const server of needed) void server.connect();
  }

  server(name: string): Supervisor {
    const server = this.#servers.get(name);
    if (!server) throw new Error(`There is no server "${name}".`);
    return server;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Waits for the servers whose tools are not known yet. */
  settle(signal?: AbortSignal): Promise<void> {
    return this.#waitWhile((server) => isUnknown(server.state) || server.isRelisting, SERVER_WAIT_MS, signal);
  }

  /** Waits for these servers, or for all, also through a restart. */
  waitFor(names: readonly string[] | undefined, signal: AbortSignal): Promise<void> {
    const isAwaited = ({ state }: Supervisor): boolean =>
      state.status === 'pending' && (names?.includes(state.name) ?? true);
    return this.#waitWhile(isAwaited, SERVER_WAIT_MS, signal);
  }

  /** The wait before a first request. It is counted from the start, so later requests never wait. */
  async ready(signal: AbortSignal): Promise<void> {
    const left = (ms: number): number => this.#startedAt + ms - performance.now();
    await this.#waitWhile(({ state }) => isUnknown(state), left(FIRST_REQUEST_WAIT_MS), signal);
    const { alwaysLoadWaitMs } = this.#host.config.mcp;
    await this.#waitWhile(({ state }) => isUnknown(state) && state.alwaysLoad === true, left(alwaysLoadWaitMs), signal);
  }

  async call(tool: Tool, input: JsonObject, context: RunContext): Promise<Outcome> {
    try {
      return outcomeOf(await this.server(tool.server).call(tool.tool, withKeys(input, tool.renamedKeys), context));
    } catch (error) {
      return failure(messageOf(error));
    }
  }

  prompt(server: string, name: string, values: Record<string, string>, context: RunContext): Promise<string> {
    return this.server(server).use(context, (link, asking) => getPrompt(link, name, values, asking));
  }

  setAside(tool: Tool, reason: string): void {
    this.#setAside.set(tool, reason);
    this.#publish(tool.server);
  }

  async close(): Promise<void> {
    this.#listeners.clear();
    await Promise.all([...this.#servers.values()].map((server) => server.disable()));
  }

  #publish(changed: string): void {
    const states = [...this.#servers.values()].map(({ state }) => this.#withoutSetAside(state));
    if (sum(states, ({ tools }) => tools.length) > LIMITS.catalogTools) {
      this.server(changed).fail(
        `with its tools the catalog would pass the limit of ${count(LIMITS.catalogTools, 'tool')}`,
      );
      return;
    }
    this.#catalog = new Catalog(states, this.#catalog);
    for (const listener of this.#listeners) listener();
  }

  #withoutSetAside(state: ServerState): ServerState {
    const aside = [...this.#setAside].filter(([tool]) => state.tools.includes(tool));
    if (aside.length === 0) return state;
    const leftOut = [...state.leftOut, ...aside.map(([{ tool }, reason]) => ({ tool, reason }))];
    return { ...state, leftOut, tools: state.tools.filter((tool) => !this.#setAside.has(tool)) };
  }

  async #waitWhile(isAwaited: (server: Supervisor) => boolean, ms: number, signal?: AbortSignal): Promise<void> {
    const isOver = (): boolean => ![...this.#servers.values()].some(isAwaited);
    if (ms <= 0 || isOver()) return;
    let unsubscribe = (): void => {};
    const over = new Promise<void>((resolve) => {
      unsubscribe = this.subscribe(() => isOver() && resolve());
    });
    await waitAtMost(over, ms, signal);
    unsubscribe();
  }
}

function isUnknown({ status, tools }: ServerState): boolean {
  return status === 'pending' && tools.length === 0;
}
