// The user's part in a sign-in: a page in their browser, and the way back from it, by loopback or by pasting.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import open from 'open';
import { codeOf } from '../core/errors.ts';
import { createFetch } from '../core/fetch.ts';
import type { RemoteEndpoint } from '../core/server.ts';
import { unlessAborted } from '../core/waiting.ts';
import type { Host } from './host.ts';
import { authorize, type Consent } from './oauth.ts';
import { TokenFile } from './token-file.ts';

export interface LoginIo {
  show(url: string): void;
  /** The address at which the browser ended. `signal` aborts once it is no longer wanted. */
  pasted(signal: AbortSignal): Promise<string>;
  /** Whether to open the page too. */
  browser: boolean;
}

const PATH = '/callback';

export async function signIn(
  name: string,
  endpoint: RemoteEndpoint,
  host: Pick<Host, 'config' | 'scrubber'>,
  io: LoginIo,
  signal: AbortSignal,
): Promise<void> {
  const tokens = new TokenFile(name, endpoint, host);
  const listener = await listen(endpoint.oauth?.callbackPort);
  const consent: Consent = {
    redirectUrl: `http://localhost:${(listener.address() as AddressInfo).port}${PATH}`,
    async ask(url, state) {
      signal.throwIfAborted();
      const answered = new AbortController();
      const returned = callback(listener, state);
      io.show(url.href);
      // With no browser to open, the address that was shown is the way.
      if (io.browser) open(url.href).catch(() => {});
      const pasted = io.pasted(AbortSignal.any([signal, answered.signal])).then((text) => readPasted(text, state));
      return Promise.race([returned, pasted]).finally(() => answered.abort());
    },
  };
  try {
    const fetch = createFetch(host.config.mcp.proxies);
    const grant = await unlessAborted(authorize(endpoint, tokens.read(), consent, fetch, host.scrubber), signal);
    if (!grant) throw new Error('it was interrupted');
    await tokens.update(({ challenge }) => ({ grant, challenge }));
  } finally {
    listener.close();
    listener.closeAllConnections();
  }
}

async function listen(port = 0): Promise<Server> {
  const listener = createServer();
  await once(listener.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw codeOf(error) === 'EADDRINUSE' ? new Error(`port ${port}, its oauth.callbackPort, is in use`) : error;
  });
  return listener;
}

/** Any page can send the browser here, so a request without this sign-in's state changes nothing. */
function callback(listener: Server, state: string): Promise<URLSearchParams> {
  return new Promise((resolve) => {
    listener.on('request', ({ url = '' }, response) => {
      const answer = queryOf(url);
      const isOurs = url.startsWith(`${PATH}?`) && answer.get('state') === state;
      response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
      if (isOurs) response.end('You can close this page, and go back to toolscout.', () => resolve(answer));
      else response.end('This is not the sign-in that toolscout is waiting for.');
    });
  });
}

function readPasted(address: string, state: string): URLSearchParams {
  const answer = queryOf(address.trim());
  if (!answer.has('state') || answer.has('code_challenge'))
    throw new Error(`paste the whole address at which the browser ends, which has ${PATH}? in it`);
  if (answer.get('state') !== state) throw new Error('that address is from another sign-in');
  return answer;
}

function queryOf(address: string): URLSearchParams {
  return new URLSearchParams(/\?([^#]*)/.exec(address)?.[1]);
}
