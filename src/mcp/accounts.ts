// Signs the user in to a server, and out of it.
import { UsageError } from '../core/errors.ts';
import type { RemoteEndpoint } from '../core/server.ts';
import { unlessAborted } from '../core/waiting.ts';
import type { Host } from './host.ts';
import { type LoginIo, signIn } from './login.ts';
import type { Supervisor } from './supervisor.ts';
import { TokenFile } from './token-file.ts';
import { describeTrouble } from './trouble.ts';

type Owner = Pick<Host, 'config' | 'scrubber'>;

export async function login(server: Supervisor, owner: Owner, io: LoginIo, signal: AbortSignal): Promise<void> {
  const { name, privateValues } = server.config;
  const endpoint = remoteEndpointOf(server);
  if (server.state.status === 'disabled') throw new UsageError(`The server ${name} is disabled. Enable it first.`);
  if (Object.keys(endpoint.headers).some((header) => header.toLowerCase() === 'authorization'))
    throw new UsageError(`The entry of ${name} has an Authorization header of its own. Remove that to sign in.`);

  // Its refusal says where to sign in, and for which scopes.
  await unlessAborted(server.connect(), signal);
  await signIn(name, endpoint, owner, io, signal).catch((error: unknown) => {
    throw new Error(`The sign-in to ${name} failed: ${describeTrouble(error, '', owner.scrubber.with(privateValues))}`);
  });
  server.forgetOffer();
  await unlessAborted(server.restart(), signal);
  const { status, error } = server.state;
  if (status === 'needs-auth') throw new Error(`You signed in, but ${name} does not accept the token.`);
  if (status === 'failed') throw new Error(`You signed in, but ${name} failed: ${error}`);
}

export async function logout(server: Supervisor, owner: Owner): Promise<void> {
  await new TokenFile(server.config.name, remoteEndpointOf(server), owner).update(() => ({}));
  server.forgetOffer();
  if (server.state.status === 'connected') await server.restart();
}

function remoteEndpointOf({ config: { name, endpoint } }: Supervisor): RemoteEndpoint {
  if (endpoint.type === 'invalid') throw new UsageError(endpoint.problem);
  if ('url' in endpoint) return endpoint;
  throw new UsageError(`The server ${name} is not a remote one, so it has no sign-in.`);
}
