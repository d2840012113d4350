import type { Setup } from '../../config/load.ts';
import { unlessAborted, untilAborted } from '../../core/waiting.ts';
import { listen } from '../../gateway/http.ts';
import { gatewayServer } from '../../gateway/server.ts';
import { gatewayConfig, gatewayToken, isBelowGateway } from '../../gateway/setup.ts';
import { serveStdio } from '../../gateway/stdio.ts';
import { Workbench } from '../../sdk/workbench.ts';
import { type Invocation, setUp } from '../invocation.ts';
import { printJson, warn } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';

export async function serve({ options, signal }: Invocation<{ http?: number }>): Promise<ExitCode> {
  const setup = setUp(options);
  const access = options.http === undefined ? undefined : gatewayToken(setup.config);
  const http = access && (await listen(options.http ?? 0, access.token, () => serverOn(bench, setup, signal)));
  const bench = new Workbench({
    ...setup,
    config: gatewayConfig(setup.config, http && { url: http.url, token: access.token }),
  });
  try {
    bench.onTrouble(warn);
    bench.pool.start();
    if (http && options.json) printJson({ url: http.url, tokenIn: access.source });
    else if (http) warn(`Serving at ${http.url}. The bearer token is in ${access.source}.`);
    await (http ? untilAborted(signal) : unlessAborted(serverOn(bench, setup, signal).then(serveStdio), signal));
    return EXIT.done;
  } finally {
    await Promise.all([http?.close(), bench.close()]);
  }
}

/** Waits as a first request does, so that the instructions can say what the servers offer. */
async function serverOn(
  bench: Workbench,
  { config }: Setup,
  signal: AbortSignal,
): Promise<ReturnType<typeof gatewayServer>> {
  await bench.pool.ready(signal);
  return gatewayServer({
    scrubber: bench.scrubber,
    isIdle: isBelowGateway(config) && bench.pool.catalog.servers.length === 0,
    catalog: () => bench.pool.catalog,
    find: (query, limit, stop) => bench.find(query, limit, stop),
    call: (call, context) => bench.call(call, context, true),
  });
}
