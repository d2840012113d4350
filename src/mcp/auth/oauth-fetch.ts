// The requests of one sign-in or renewal. The SDK passes over many a refusal and fails later, with no word of where
// the request went, so the first that may be a proxy's doing is kept for the error.

import type { FetchLike } from '@modelcontextprotocol/client';
import { errorMessage } from '../../platform/errors.ts';
import type { Fetch } from '../../platform/http.ts';
import type { Proxies } from '../../types/config.ts';
import { findProxy, nameProxy } from '../proxy.ts';

const REQUEST_MS = 30_000;

export class OAuthFetch {
  readonly #fetch: Fetch;
  readonly #proxies: Proxies;
  #obstacle: string | undefined;

  constructor(fetch: Fetch, proxies: Proxies) {
    this.#fetch = fetch;
    this.#proxies = proxies;
  }

  /** Whether a proxy may have kept a request from its server. */
  get wasObstructed(): boolean {
    return this.#obstacle !== undefined;
  }

  readonly fetch: FetchLike = async (url, init) => {
    const proxy = findProxy(url, this.#proxies);
    const response = await this.#fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) }).catch(
      (error: unknown) => {
        // In discovery, the SDK stops only for this type.
        throw proxy ? new TypeError(nameProxy(proxy, errorMessage(error))) : error;
      },
    );
    if (proxy && mayBeFromProxy(response))
      this.#obstacle ??= nameProxy(proxy, `HTTP ${response.status} from ${new URL(url).host}`);
    return response;
  };

  /** `error`, after what may have led to it. */
  explain(error: unknown): unknown {
    return this.#obstacle ? new Error(this.#obstacle, { cause: error }) : error;
  }

  /** What went before has done no harm. */
  forgetObstacle(): void {
    this.#obstacle = undefined;
  }
}

/** A refusal, an outage, or a page in place of the JSON that was asked for. */
function mayBeFromProxy({ status, headers }: Response): boolean {
  if (status < 400) return !headers.get('content-type')?.includes('json');
  return status === 403 || status === 407 || status >= 500;
}
