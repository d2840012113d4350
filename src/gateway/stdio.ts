// The gateway for one client, on stdin and stdout.
import { once } from 'node:events';
import { setImmediate as pause } from 'node:timers/promises';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { waitAtMost } from '../core/waiting.ts';

const LAST_ANSWERS_MS = 2000;

/** Resolves when the client has closed its end, and has been sent the answers that were still to come. */
export async function serveStdio(server: Server): Promise<void> {
  const answer = server.fallbackRequestHandler;
  const answering = new Set<Promise<unknown>>();
  server.fallbackRequestHandler =
    answer &&
    ((request, extra) => {
      const answered = answer(request, extra).finally(() => answering.delete(answered));
      answering.add(answered);
      return answered;
    });
  const ended = once(process.stdin, 'end');
  await server.connect(new StdioServerTransport());
  await ended;
  await waitAtMost(
    pause().then(() => Promise.allSettled(answering)),
    LAST_ANSWERS_MS,
  );
  await pause();
}
