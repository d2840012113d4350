// `serve`: runs the gateway.

import type { Setup } from '../../../config/load.ts';
import { unlessAborted, untilAborted } from '../../../platform/async.ts';
import { listHeadlessWarnings, Runtime } from '../../../runtime/runtime.ts';
import { serveHttp } from '../../gateway/http.ts';
import { createGatewayServer, type ServerFactory } from '../../gateway/server.ts';
import { getGatewayToken, isBelowGateway, toGatewayConfig } from '../../gateway/setup.ts';
import { serveStdio } from '../../gateway/stdio.ts';
import { EXIT, type ExitCode, type Invocation, loadSetup } from '../invocation.ts';
import { printJson, warn } from '../output.ts';

export interface ServeOptions {
  http?: number;
  scripts?: boolean;
}

export async function serve(invocation: Invocation<ServeOptions>): Promise<ExitCode> {
  const { options, signal } = invocation;
  const setup = loadSetup(options);
  const access = options.http === undefined ? undefined : getGatewayToken(setup.config);
  const http =
    access && (await serveHttp(options.http ?? 0, access.token, () => waitForServers(runtime, setup, invocation)));
  const runtime = new Runtime({
    ...setup,
    config: toGatewayConfig(setup.config, http && { url: http.url, token: access.token }),
  });
  try {
    for (const warning of listHeadlessWarnings(runtime)) warn(warning);
    runtime.warnings.subscribe(warn);
    runtime.pool.start();
    if (http && options.json) printJson({ url: http.url, tokenIn: access.source });
    else if (http) warn(`Serving at ${http.url}. The bearer token is in ${access.source}.`);
    await (http
      ? untilAborted(signal)
      : unlessAborted(waitForServers(runtime, setup, invocation).then(serveStdio), signal));
    return EXIT.done;
  } finally {
    await Promise.all([http?.close(), runtime.close()]);
  }
}

/** Waits as a first request does, so that the instructions can say what the servers offer. */
async function waitForServers(
  runtime: Runtime,
  { config }: Setup,
  { options, signal }: Invocation<ServeOptions>,
): Promise<ServerFactory> {
  await runtime.pool.ready(signal);
  const isIdle = isBelowGateway(config) && runtime.catalog.servers.length === 0;
  return (findOutput) => createGatewayServer(runtime, { isIdle, offersScripts: options.scripts === true }, findOutput);
}
