// `mcp login` and `mcp logout`.
import { createInterface } from 'node:readline';
import { UsageError } from '../../core/errors.ts';
import { count, someOf } from '../../core/text.ts';
import type { Workbench } from '../../sdk/workbench.ts';
import type { Invocation } from '../invocation.ts';
import { print, printJson, warn } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { withBench } from './bench.ts';

export function login(server: string, invocation: Invocation<{ browser: boolean }>): Promise<ExitCode> {
  const { options, signal } = invocation;
  const show = (url: string): void =>
    warn(
      `To sign in to ${server}, open this address:\n${url}\nIf the browser ends on a page that does not load, paste that page's address here.`,
    );
  return withServer(server, invocation, async (bench) => {
    await bench.login(server, { show, pasted: nextLine, browser: options.browser }, signal);
    const { status, tools } = bench.pool.server(server).state;
    if (options.json) printJson({ server, status, tools: tools.length });
    else print(`Signed in to ${server}, which has ${count(tools.length, 'tool')}.`);
  });
}

export function logout(server: string, invocation: Invocation): Promise<ExitCode> {
  return withServer(server, invocation, async (bench) => {
    await bench.logout(server);
    if (invocation.options.json) printJson({ server, signedIn: false });
    else print(`Signed out of ${server}.`);
  });
}

function withServer(
  server: string,
  invocation: Invocation,
  use: (bench: Workbench) => Promise<void>,
): Promise<ExitCode> {
  return withBench(invocation, async (bench) => {
    const names = bench.config.mcp.servers.map(({ name }) => name);
    if (!names.includes(server))
      throw new UsageError(`There is no server "${server}". The servers are: ${someOf(names, 30) || 'none'}.`);
    bench.onTrouble(() => {}); // It would tell the user to run this very command.
    await use(bench);
    return EXIT.done;
  });
}

/** Never settles if stdin ends first: the browser may still come back by itself. */
function nextLine(signal: AbortSignal): Promise<string> {
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  return new Promise((resolve) => lines.on('line', (line) => line.trim() && resolve(line)));
}
