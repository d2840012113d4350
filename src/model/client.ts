// Streams one reply from the Messages API, and retries what is worth retrying.
import { setTimeout as sleep } from 'node:timers/promises';
import { Anthropic } from '@anthropic-ai/sdk';
import type { MessageCreateParamsBase, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { ApiConfig } from '../core/config.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { classify, type Failure } from './failure.ts';
import { type Received, ReplyBuilder } from './reply.ts';

const PROXY_SEARCH_BETA = 'advanced-tool-use-2025-11-20';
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

/** Why no request can be made, if so. */
export function whyNoModel({ provider, credential }: ApiConfig): string | undefined {
  if (provider !== 'anthropic')
    return `CLAUDE_CODE_USE_${provider.toUpperCase()} is set, but toolscout can only call the Messages API directly or through ANTHROPIC_BASE_URL.`;
  return credential ? undefined : 'There is no API key. Set ANTHROPIC_API_KEY; keys are made at platform.claude.com.';
}

export class ModelClient {
  readonly #api: ApiConfig;
  readonly #scrubber: Scrubber;
  #sdk: Anthropic | undefined;

  constructor(api: ApiConfig, scrubber: Scrubber) {
    this.#api = api;
    this.#scrubber = scrubber;
  }

  async ask(request: Request, listening: Listening): Promise<Answer> {
    const { signal } = listening;
    for (let attempt = 1; !signal.aborted; attempt++) {
      const answer = await this.#stream(request, listening);
      if (signal.aborted) break;
      if ('reply' in answer) return answer;
      const failure = { ...answer.failure, message: this.#scrubber.text(answer.failure.message) };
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
    const { baseUrl, credential, thirdPartyHost } = this.#api;
    const unusable = whyNoModel(this.#api);
    if (unusable) return { failure: { kind: 'fatal', message: unusable } };
    this.#sdk ??= new Anthropic({ baseURL: baseUrl, ...credential, maxRetries: 0, logLevel: 'off' });

    const searchesNatively = request.tools?.some((tool) => 'defer_loading' in tool);
    const headers = searchesNatively && thirdPartyHost ? { 'anthropic-beta': PROXY_SEARCH_BETA } : {};
    const builder = new ReplyBuilder(request.model);
    try {
      for await (const event of await this.#sdk.messages.create({ ...request, stream: true }, { signal, headers })) {
        builder.add(event);
        onEvent(event);
      }
    } catch (error) {
      return { failure: classify(error, this.#api, request.model) };
    }
    return builder.finish() ?? { failure: { kind: 'transient', message: 'The reply broke off before its end.' } };
  }
}
