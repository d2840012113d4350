// Which proxy, if any, a request goes through.
import { BlockList, isIP } from 'node:net';

export interface Proxies {
  http: string | undefined;
  https: string | undefined;
  /** The entries of NO_PROXY, in lower case. */
  exempt: string[];
}

export function proxyFor(url: URL, { http, https, exempt }: Proxies): string | undefined {
  const proxy = url.protocol === 'https:' ? (https ?? http) : http;
  return proxy && !exempt.some((entry) => covers(entry, url)) ? proxy : undefined;
}

/** An entry is `*`, a range such as 10.0.0.0/8, or a host with its subdomains and perhaps a port. */
function covers(entry: string, url: URL): boolean {
  const unbracketed = (name: string): string => name.replace(/^\[|\]$/g, '');
  const host = unbracketed(url.hostname);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInRange(host, network, Number(bits));
  const [, name = entry, port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const domain = unbracketed(name).replace(/^\*?\./, '');
  return domain === '*' || host === domain || host.endsWith(`.${domain}`);
}

function isInRange(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}
