import { approve, serveAuthority } from './authority.ts';
import { filesIn } from './loopback.ts';
import { NEVER, startRuntime } from './runtime.ts';
import { notes } from './tools.ts';

export const tokenFile = (world) => filesIn(world.state).find((path) => path.endsWith('tokens.json'));

/** A user with no browser on this machine, who pastes what `alter` makes of the address. */
export function pasting(alter = (address) => address) {
  let page = '';
  const show = (url) => {
    page = url;
  };
  return { show, browser: false, pasted: async () => alter(await approve(page)) };
}

export async function guarded(world, { type, entry, does, sseOnly, ...options } = {}) {
  const authority = await serveAuthority(world, options);
  const remote = await world.remote('notes', notes({ guard: authority.guard, entry, sseOnly }, does), type);
  return { authority, remote };
}

export async function signedIn(world, options = {}) {
  const parts = { ...(await guarded(world, options)), ...startRuntime(world, options) };
  await parts.runtime.login('notes', pasting(), NEVER);
  return parts;
}
