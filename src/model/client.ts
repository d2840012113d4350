// Streams one reply from the Messages API, and retries what is worth retrying.
import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageCreateParamsBase, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { ApiConfig } from '../core/config.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { unlessAborted } from '../core/waiting.ts';
import { classify, type Failure } from './failure.ts';
import { headersOn, modelIdOn, whyNoModel } from './platforms.ts';
import { type Received, ReplyBuilder } from './reply.ts';
import { loadSdk, type Sdk } from './sdks.ts';

export { whyNoModel };

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 60_000;

export type Request = MessageCreateParamsBase;
export type Answer = Received | { failure: Failure };

export interface Retry {
  attempt: number;
  maxRetries: number;
  delayMs: number;
  failure: Failure;
}

export interface Listening {
  signal: AbortSignal;
  onEvent(event: RawMessageStreamEvent): void;
  /** What was streamed before a retry is void. */
  onRetry(retry: Retry): void;
}

export class ModelClient {
  readonly #api: ApiConfig;
  readonly #scrubber: Scrubber;
  #sdk: Promise<Sdk> | undefined;

  constructor(api: ApiConfig, scrubber: Scrubber) {
    this.#api = api;
    this.#scrubber = scrubber;
  }

  async ask(request: Request, listening: Listening): Promise<Answer> {
    const { signal } = listening;
    for (let attempt = 1; !signal.aborted; attempt++) {
      // A cloud's search for credentials does not heed the signal.
      const answer = await unlessAborted(this.#stream(request, listening), signal);
      if (!answer) break;
      if ('reply' in answer) return answer;
      const { failure } = answer;
      const maxRetries = this.#retriesFor(failure);
      const backOff = Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), LONGEST_DELAY_MS / 2) * (1 - Math.random() / 4);
      const delayMs = Math.round((failure.kind === 'transient' ? failure.retryAfterMs : undefined) ?? backOff);
      if (attempt > maxRetries) return { failure };
      if (delayMs > LONGEST_DELAY_MS)
        return {
          failure: { ...failure, message: `${failure.message} (try again in ${Math.ceil(delayMs / 60_000)} minutes)` },
        };
      listening.onRetry({ attempt, maxRetries, delayMs, failure });
      await sleep(delayMs, undefined, { signal }).catch(() => {});
    }
    return { failure: { kind: 'aborted', message: 'Interrupted.' } };
  }

  /** An address with nothing behind it is more often a mistake than a passing fault. */
  #retriesFor({ kind }: Failure): number {
    return kind === 'transient' ? this.#api.maxRetries : kind === 'unreachable' ? Math.min(2, this.#api.maxRetries) : 0;
  }

  async #stream(request: Request, { signal, onEvent }: Listening): Promise<Answer> {
    const unusable = whyNoModel(this.#api);
    if (unusable) return { failure: { kind: 'fatal', message: unusable } };
    this.#sdk ??= loadSdk(this.#api, this.#scrubber);
    const { messages } = await this.#sdk;

    const model = modelIdOn(this.#api, request.model);
    const headers = headersOn(this.#api, model, request.tools?.some((tool) => 'defer_loading' in tool) ?? false);
    const builder = new ReplyBuilder(request.model);
    try {
      for await (const event of await messages.create({ ...request, model, stream: true }, { signal, headers })) {
        if (signal.aborted) break;
        builder.add(event);
        onEvent(event);
      }
    } catch (error) {
      return { failure: classify(error, this.#api, model, this.#scrubber) };
    }
    return builder.finish() ?? { failure: { kind: 'transient', message: 'The reply broke off before its end.' } };
  }
}
