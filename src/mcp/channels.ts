// Opens the way to a server, whatever its type.
import type { Transport } from '@modelcontextprotocol/client';
import type { ServerConfig } from '../core/server.ts';
import { Authorizer } from './authorizer.ts';
import type { Channel, Host } from './host.ts';
import { RemoteChannel } from './remote-channel.ts';
import { StdioChannel } from './stdio-channel.ts';

export function openChannel({ name, endpoint }: ServerConfig, host: Host): Channel {
  switch (endpoint.type) {
    case 'invalid':
      throw new Error(endpoint.problem);
    case 'stdio':
      return new StdioChannel(endpoint, host);
    case 'sdk':
      return inProcess(endpoint.open);
    default:
      return new RemoteChannel(endpoint, new Authorizer(name, endpoint, host));
  }
}

function inProcess(transport: () => Promise<Transport>): Channel {
  return { transport, lost: new Promise(() => {}), lastWords: () => '', close: async () => {} };
}
