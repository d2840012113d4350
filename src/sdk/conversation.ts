// A session without a screen: prompts go in and the Agent SDK's messages come out. Piped runs, the control protocol
// and query() differ only in how those travel.
import type { AgentEvent, Ending } from '../agent/events.ts';
import type { Setup } from '../config/load.ts';
import { PERMISSION_MODES } from '../core/config.ts';
import type { Prompt } from '../core/entry.ts';
import { UsageError } from '../core/errors.ts';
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
  #turn = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(setup: Setup, options: SessionOptions, listener: Listener) {
    this.session = openSession(setup, options);
    this.#listener = listener;
    this.session.subscribe((event) =>
      event.type === 'warning' ? listener.onWarning(event.text) : this.#onEvent(event),
    );
  }

  /** Runs a turn once those before it are over. */
  send(prompt: Prompt): Promise<SDKResultMessage> {
    const result = this.#queue.then(() => this.#run(prompt));
    this.#queue = result;
    return result;
  }

  async idle(): Promise<void> {
    await this.#queue;
  }

  interrupt(): void {
    this.#turn.abort();
  }

  setPermissionMode(given: unknown): void {
    const mode = PERMISSION_MODES.find((known) => known === (given === 'auto' ? 'default' : given));
    if (!mode) throw new UsageError(`The permission mode must be one of ${PERMISSION_MODES.join(', ')}.`);
    this.session.choose({ mode });
  }

  async serverStatus(): Promise<McpServerStatus[]> {
    await this.session.bench.pool.ready(this.#turn.signal);
    return this.session.bench.pool.catalog.servers.map(({ name, status, error, tools }) => ({
      name,
      status,
      error,
      tools: tools.map(({ tool, definition }) => ({ name: tool, description: definition.description })),
    }));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.interrupt();
    await this.idle();
    await this.session.close();
  }

  async #run(prompt: Prompt): Promise<SDKResultMessage> {
    const report = new TurnReport(this.session);
    let begun = false;
    // The first message waits until there is a second, by when the servers have had their time to connect.
    const send = (message: SDKMessage | undefined): void => {
      if (!begun) this.#listener.onMessage(report.init());
      begun = true;
      if (message) this.#listener.onMessage(message);
    };
    this.#turn = new AbortController();
    this.#onEvent = (event) => {
      const message = event.type === 'stream' && !this.#listener.partial ? undefined : report.follow(event);
      if (message || event.type === 'request') send(message);
    };
    const result = report.result(
      this.#closed ? { kind: 'interrupted' } : await this.#answer(prompt, this.#turn.signal),
    );
    send(result);
    return result;
  }

  async #answer(prompt: Prompt, signal: AbortSignal): Promise<Ending> {
    const focus = /^\/compact(?:\s+(.*))?$/s.exec(prompt.text.trim());
    if (!focus) return this.session.ask(prompt, signal);
    await this.session.bench.pool.ready(signal);
    const message = await this.session.compact(focus[1] ?? '', signal);
    return message ? { kind: 'failed', message } : { kind: 'answered', text: 'Compacted.', stopReason: null };
  }
}
