// A small `fetch` on node:http. Node's own ignores proxies, cuts any wait at 300 s, and is slow to start.
// This one sets no time limit, and follows no redirect, which could take credentials to another host.
import { setMaxListeners } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { messageOf } from './errors.ts';
import { type Proxies, proxyFor } from './proxies.ts';
import { VERSION } from './version.ts';

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | Buffer | undefined;
  signal: AbortSignal | undefined;
}

interface Incoming {
  statusCode: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

const BODILESS = [204, 205, 304];

export function createFetch(proxies: Proxies): Fetch {
  const agents = new Map<string, Dispatcher>();

  async function sendThrough(proxy: string, url: URL, outgoing: Outgoing): Promise<Incoming> {
    const { default: undici } = await import('undici');
    // Many proxies open tunnels only to port 443, so plain HTTP is handed to them as it is.
    const dispatcher = agents.get(proxy) ?? new undici.ProxyAgent({ uri: proxy, proxyTunnel: false });
    agents.set(proxy, dispatcher);
    return undici.request(url, { ...outgoing, dispatcher, headersTimeout: 0, bodyTimeout: 0 });
  }

  return async (input, init = {}) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const proxy = proxyFor(url, proxies);
    const outgoing = await outgoingOf(init);
    try {
      return responseOf(await (proxy ? sendThrough(proxy, url, outgoing) : send(url, outgoing)), outgoing.signal);
    } catch (cause) {
      outgoing.signal?.throwIfAborted();
      // The SDKs know a network failure by this type.
      throw new TypeError(proxy ? `through the proxy ${new URL(proxy).host}` : messageOf(cause), { cause });
    }
  };
}

async function outgoingOf({ method = 'GET', headers, body, signal }: RequestInit): Promise<Outgoing> {
  const encoded = body == null || typeof body === 'string' ? undefined : new Response(body);
  return {
    method: method.toUpperCase(),
    headers: {
      accept: '*/*',
      'accept-encoding': 'gzip',
      'user-agent': `toolscout/${VERSION}`,
      ...Object.fromEntries(encoded?.headers ?? []),
      ...Object.fromEntries(new Headers(headers)),
    },
    body: typeof body === 'string' ? body : encoded && Buffer.from(await encoded.arrayBuffer()),
    signal: signal ?? undefined,
  };
}

async function send(url: URL, { body, signal, ...options }: Outgoing): Promise<Incoming> {
  const { request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  // With a string for a body, node:http would encode the headers as UTF-8 too.
  const bytes = typeof body === 'string' ? Buffer.from(body) : body;
  signal?.throwIfAborted();
  const sent = request(url, options);
  // The `signal` option would do this with an error, which crashes the process if the whole answer has just arrived.
  const abort = (): void => void sent.destroy();
  if (signal) setMaxListeners(0, signal); // A connection's requests all share one.
  signal?.addEventListener('abort', abort);
  sent.on('close', () => signal?.removeEventListener('abort', abort));
  const answer = await new Promise<IncomingMessage>((resolve, reject) =>
    sent.on('response', resolve).on('error', reject).end(bytes),
  );
  return { statusCode: answer.statusCode ?? 0, headers: answer.headers, body: answer };
}

function responseOf({ statusCode: status, headers: received, body }: Incoming, signal?: AbortSignal): Response {
  const headers = Object.entries(received).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
  if (BODILESS.includes(status)) {
    body.on('error', () => {}).resume();
    return new Response(null, { status, headers });
  }
  const decoded = received['content-encoding'] === 'gzip' ? pipeline(body, createGunzip(), () => {}) : body;
  const chunks = decoded.on('error', () => {})[Symbol.asyncIterator]();
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next().catch((cause: unknown) => {
        throw signal?.aborted ? signal.reason : new TypeError('the connection broke', { cause });
      });
      signal?.throwIfAborted();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void decoded.destroy(),
  });
  return new Response(stream, { status, headers });
}
