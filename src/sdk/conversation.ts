// A session without a screen: prompts go in and the Agent SDK's messages come out. Piped runs, the control protocol
// and query() differ only in how those travel.
import type { AgentEvent, Ending } from '../agent/events.ts';
import type { Setup } from '../config/load.ts';
import { PERMISSION_MODES } from '../core/config.ts';
import { messageOf, UsageError } from '../core/errors.ts';
import { DEFAULT_MODEL } from '../model/profile.ts';
import { promptOf } from './incoming.ts';
import type { McpServerStatus, SDKMessage, SDKResultMessage } from './message-types.ts';
import { openSession, type Session, type SessionOptions } from './session.ts';
import { TurnReport } from './turn-report.ts';

export interface Listener {
  /** Gets every message of a turn, its result last. */
  onMessage(message: SDKMessage): void;
  onWarning(text: string): void;
  /** Whether the events of the model's stream are messages too. */
  partial: boolean;
}

export class Conversation {
  readonly session: Session;
  readonly #listener: Listener;
  #onEvent: (event: AgentEvent) => void = () => {};
  /** The running turn, then those that wait. */
  readonly #turns: AbortController[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(setup: Setup, options: SessionOptions, listener: Listener) {
    this.session = openSession(setup, options);
    this.#listener = listener;
    this.session.subscribe((event) =>
      event.type === 'warning' ? listener.onWarning(event.text) : this.#onEvent(event),
    );
  }

  /** Runs a turn once those before it are over. `prompt` is text or a user message; anything else fails its turn. */
  send(prompt: unknown): Promise<SDKResultMessage> {
    const turn = new AbortController();
    this.#turns.push(turn);
    const result = this.#queue.then(() => this.#run(prompt, turn));
    this.#queue = result;
    return result;
  }

  async idle(): Promise<void> {
    await this.#queue;
  }

  interrupt(): void {
    this.#turns[0]?.abort();
  }

  setModel(model: string | undefined): void {
    this.session.choose({ model: model ?? DEFAULT_MODEL });
  }

  /** For this conversation only. */
  async setConnected(name: string, connected: boolean): Promise<void> {
    const server = this.session.bench.pool.server(name);
    await (connected ? server.restart() : server.disable());
    if (server.state.error) throw new Error(`The server ${name} failed: ${server.state.error}`);
  }

  setPermissionMode(given: unknown): void {
    const mode = PERMISSION_MODES.find((known) => known === (given === 'auto' ? 'default' : given));
    if (!mode) throw new UsageError(`The permission mode must be one of ${PERMISSION_MODES.join(', ')}.`);
    this.session.choose({ mode });
  }

  async serverStatus(): Promise<McpServerStatus[]> {
    await this.session.bench.pool.ready(new AbortController().signal);
    return this.session.bench.pool.catalog.servers.map(({ name, status, error, tools }) => ({
      name,
      status,
      error,
      tools: tools.map(({ tool, definition }) => ({ name: tool, description: definition.description })),
    }));
  }

  async close(): Promise<void> {
    for (const turn of this.#turns) turn.abort();
    await this.idle();
    await this.session.close();
  }

  async #run(prompt: unknown, turn: AbortController): Promise<SDKResultMessage> {
    const report = new TurnReport(this.session);
    let begun = false;
    // The first message waits until there is a second, by when the servers have had their time to connect.
    const send = (message: SDKMessage | undefined): void => {
      if (!begun) this.#listener.onMessage(report.init());
      begun = true;
      if (message) this.#listener.onMessage(message);
    };
    this.#onEvent = (event) => {
      const message = event.type === 'stream' && !this.#listener.partial ? undefined : report.follow(event);
      if (message || event.type === 'request') send(message);
    };
    const ending = await this.#answer(prompt, turn.signal).catch(
      (error: unknown): Ending => ({ kind: 'failed', message: messageOf(error) }),
    );
    const result = report.result(ending);
    this.#turns.shift();
    send(result);
    return result;
  }

  async #answer(given: unknown, signal: AbortSignal): Promise<Ending> {
    const prompt = promptOf(given);
    const focus = /^\/compact(?:\s+(.*))?$/s.exec(prompt.text.trim());
    if (!focus) return this.session.ask(prompt, signal);
    await this.session.bench.pool.ready(signal);
    const message = await this.session.compact(focus[1] ?? '', signal);
    return message ? { kind: 'failed', message } : { kind: 'answered', text: 'Compacted.', stopReason: null };
  }
}
