// A program that starts takes a whole core. In a chat they start a few at a time, which leaves a core for the keys.
import { availableParallelism } from 'node:os';
import { setImmediate as pause } from 'node:timers/promises';
import { waitAtMost } from '../core/waiting.ts';
import type { Supervisor } from './supervisor.ts';

/** However many there are, and however slow, the last one is started after about this long. */
const ALL_STARTED_MS = 1000;

type Server = Pick<Supervisor, 'config' | 'connect'>;

export function connectStaggered(servers: readonly Server[], lanes = Math.max(1, availableParallelism() - 1)): void {
  const mayWait = ({ config }: Server): boolean => config.endpoint.type === 'stdio' && !config.alwaysLoad;
  for (const server of servers) if (!mayWait(server)) void server.connect();

  const waiting = servers.filter(mayWait);
  const turnMs = (ALL_STARTED_MS * lanes) / waiting.length;
  const takeTurns = async (): Promise<void> => {
    await pause(); // The first frame comes first.
    for (let server = waiting.shift(); server; server = waiting.shift()) await waitAtMost(server.connect(), turnMs);
  };
  for (let lane = 0; lane < lanes; lane++) void takeTurns();
}
