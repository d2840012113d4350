// `--input-format stream-json`: another program drives the conversation, a line of JSON at a time.
import type { Question } from '../../agent/approvals.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { LIMITS, megabytes } from '../../core/limits.ts';
import { unlessAborted } from '../../core/waiting.ts';
import { Conversation } from '../../sdk/conversation.ts';
import { approverOf } from '../../sdk/incoming.ts';
import type { SDKMessage } from '../../sdk/message-types.ts';
import { type Invocation, type Options, resumeOf, setUp } from '../invocation.ts';
import { printJson, warn } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { REQUESTS, withInitialize } from './requests.ts';
import { linesOf, Wire } from './wire.ts';

export async function runControlled(prompt: string, { options, signal }: Invocation): Promise<ExitCode> {
  if (options.outputFormat !== 'stream-json')
    throw new UsageError('--input-format stream-json needs --output-format stream-json.');
  const driven = new Driven(options);
  try {
    if (prompt) driven.send(prompt);
    await unlessAborted(driven.follow(process.stdin), signal);
    return driven.code;
  } finally {
    await driven.close();
  }
}

class Driven {
  /** As the last turn ended. */
  code: ExitCode = EXIT.done;
  readonly #wire = new Wire();
  readonly #answering = new Set<Promise<void>>();
  #options: Options;
  #fatal: unknown;
  #conversation: Conversation | undefined;

  constructor(options: Options) {
    this.#options = { ...options, openInProcess: async (server) => this.#wire.transport(server) };
  }

  /** Resolves when the input has ended and all that it asked for is done. */
  async follow(input: AsyncIterable<Uint8Array>): Promise<void> {
    let number = 0;
    for await (const line of linesOf(input)) {
      number++;
      try {
        if (line === undefined) throw new Error(`It is over the limit of ${megabytes(LIMITS.messageBytes)}.`);
        if (line.trim()) this.#take(parse(line));
      } catch (error) {
        if (this.#fatal) throw this.#fatal;
        const text = `Line ${number} of the input is ignored. ${messageOf(error)}`;
        warn(text);
        printJson({ type: 'control_response', response: { subtype: 'error', request_id: '', error: text } });
      }
      if (this.#fatal) throw this.#fatal;
    }
    this.#wire.close();
    await Promise.all([this.#conversation?.idle(), ...this.#answering]);
  }

  /** A prompt that cannot be sent still gets its result, since the other side waits for one. */
  send(message: unknown): void {
    void this.#open().send(message);
  }

  async close(): Promise<void> {
    this.#wire.close();
    await this.#conversation?.close();
  }

  #take(message: JsonObject): void {
    const { type, request_id: id, request, response } = message;
    if (type === 'user') this.send(message);
    else if (type === 'control_response' && isObject(response)) this.#wire.receive(response);
    else if (type === 'control_request') {
      const answering = this.#answer(id, isObject(request) ? request : {}).finally(() =>
        this.#answering.delete(answering),
      );
      this.#answering.add(answering);
    } else if (type !== 'keep_alive' && type !== 'control_cancel_request')
      throw new Error('Its "type" must be user, control_request or control_response.');
  }

  async #answer(id: unknown, request: JsonObject): Promise<void> {
    const subtype = String(request.subtype);
    try {
      if (subtype === 'initialize' && !this.#conversation) this.#options = withInitialize(this.#options, request);
      if (subtype === 'mcp_message') this.#wire.deliver(request.server_name, request.message);
      else if (!Object.hasOwn(REQUESTS, subtype))
        throw new Error(`toolscout does not support the control request "${subtype}".`);
      const response = (await REQUESTS[subtype]?.(request, this.#open())) ?? {};
      printJson({ type: 'control_response', response: { subtype: 'success', request_id: id, response } });
    } catch (error) {
      printJson({ type: 'control_response', response: { subtype: 'error', request_id: id, error: messageOf(error) } });
    }
  }

  #open(): Conversation {
    const options = this.#options;
    const ask = ({ tool, input, id, reason }: Question, signal: AbortSignal): Promise<JsonObject> =>
      this.#wire.ask(
        { subtype: 'can_use_tool', tool_name: tool, input, tool_use_id: id, decision_reason: reason },
        signal,
      );
    const approve = options.permissionPromptTool && approverOf(ask, () => this.#conversation?.interrupt());
    const onMessage = (message: SDKMessage): void => {
      if (message.type === 'result') this.code = message.is_error ? EXIT.failed : EXIT.done;
      printJson(message);
    };
    this.#conversation ??= this.#fatally(
      () =>
        new Conversation(
          setUp(options),
          { resume: resumeOf(options), approve },
          { onMessage, onWarning: warn, partial: options.includePartialMessages ?? false },
        ),
    );
    return this.#conversation;
  }

  /** Without a session nothing can be answered, so a failure to open one ends the process. */
  #fatally(open: () => Conversation): Conversation {
    try {
      return open();
    } catch (error) {
      this.#fatal = error;
      throw error;
    }
  }
}

/** The parser's own message would quote the line, which may hold a secret. */
function parse(line: string): JsonObject {
  try {
    const value: unknown = JSON.parse(line);
    if (isObject(value)) return value;
  } catch {
    // Said below.
  }
  throw new Error('It is not a JSON object.');
}
