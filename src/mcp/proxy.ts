// Names the proxy in an error that may be its doing. Its own answers cannot be told from those that it passes on.

import { unescape as decode } from 'node:querystring';
import { proxyFor } from '../platform/http.ts';
import type { Proxies } from '../types/config.ts';

/** As `createFetch` says it of a failure of the network. */
const THROUGH = 'through the proxy';

/** The host and port of the proxy that a request to `url` takes, if it takes one. */
export function findProxy(url: string | URL, proxies: Proxies): string | undefined {
  const proxy = proxyFor(new URL(url), proxies);
  if (!proxy) return undefined;
  const { hostname, port, protocol } = new URL(proxy);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : protocol === 'http:' ? 80 : 1080)}`;
}

export function nameProxy(proxy: string | undefined, message: string): string {
  if (!proxy) return message;
  // `createFetch` leaves out a port that is the default.
  const withPort = message.replaceAll(`${THROUGH} ${proxy.replace(/:\d+$/, '')}: `, `${THROUGH} ${proxy}: `);
  return withPort.includes(`${THROUGH} ${proxy}`) ? withPort : `${THROUGH} ${proxy}: ${message}`;
}

/** The proxies' credentials as they are sent, which a proxy's error page may quote. */
export function encodeProxyCredentials({ http, https }: Proxies): string[] {
  return [http, https].flatMap((proxy) => {
    if (!proxy) return [];
    const { username, password } = new URL(proxy);
    return username ? [Buffer.from(decode(`${username}:${password}`)).toString('base64')] : [];
  });
}
