// Opens the way to a server, whatever its type.
import type { Transport } from '@modelcontextprotocol/client';
import { createFetch } from '../core/fetch.ts';
import type { ServerConfig } from '../core/server.ts';
import type { Channel, Host } from './host.ts';
import { RemoteChannel } from './remote-channel.ts';
import { StdioChannel } from './stdio-channel.ts';

export function openChannel({ endpoint }: ServerConfig, host: Host): Channel {
  switch (endpoint.type) {
    case 'invalid':
      throw new Error(endpoint.problem);
    case 'stdio':
      return new StdioChannel(endpoint, host);
    case 'sdk':
      return inProcess(endpoint.open);
    default:
      return new RemoteChannel(endpoint, createFetch(host.config.mcp.proxies));
  }
}

function inProcess(transport: () => Promise<Transport>): Channel {
  return { transport, lost: new Promise(() => {}), lastWords: () => '', close: async () => {} };
}
