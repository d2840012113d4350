import { SETTING_SOURCES, type SettingSource } from '../../config/flags.ts';
import { ServerRegistry } from '../../config/server-registry.ts';
import { UsageError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { parseObject } from '../../sdk/arguments.ts';
import { serversReport } from '../../ui/reports/status.ts';
import { type Invocation, setUpQuietly } from '../invocation.ts';
import { print, printJson, show } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { withBench } from './bench.ts';

const ADD_OPTIONS = 'scope transport env header clientId callbackPort json mcpConfig settings trustProject'.split(' ');

export interface Scoped {
  scope?: SettingSource;
}

export interface Adding extends Scoped {
  transport?: 'stdio' | 'http' | 'sse';
  env?: string[];
  header?: string[];
  clientId?: string;
  callbackPort?: number;
}

export async function add(
  [name = '', target = '', ...args]: string[],
  invocation: Invocation<Adding>,
): Promise<ExitCode> {
  const {
    transport = /^https?:\/\//i.test(target) ? 'http' : 'stdio',
    env,
    header,
    clientId,
    callbackPort,
  } = invocation.options;
  const stray = Object.keys(invocation.options).find((key) => !ADD_OPTIONS.includes(key));
  if (stray)
    throw new UsageError(`toolscout took the flag for "${stray}" as its own. Put -- before a command that has flags.`);
  const oauth = clientId || callbackPort ? { clientId, callbackPort } : undefined;
  if (transport === 'stdio' && (header || oauth))
    throw new UsageError('--header and the OAuth flags are for remote servers. A command takes --env.');
  if (transport !== 'stdio' && (env || args.length > 0))
    throw new UsageError('A remote server takes one address, and --header in place of --env.');
  const entry =
    transport === 'stdio'
      ? { type: transport, command: target, args, env: env && pairs(env, '=', '--env takes NAME=value.') }
      : { type: transport, url: target, headers: header && pairs(header, ':', '--header takes "Name: value".'), oauth };
  return addJson(name, JSON.stringify(entry), invocation);
}

export async function addJson(name: string, json: string, { options }: Invocation<Scoped>): Promise<ExitCode> {
  const { scope = 'local' } = options;
  if (!/^[\p{L}\p{N}][\p{L}\p{N} ._@/-]*$/u.test(name))
    throw new UsageError('The name comes first, in letters, digits, - and _: toolscout mcp add NAME -- COMMAND');
  const registry = new ServerRegistry(setUpQuietly(options));
  registry.add(name, parseObject('The entry', json), scope);
  return report(
    { added: name, scope, file: registry.fileOf(scope) },
    `Added ${name} (${scope}) to ${registry.fileOf(scope)}.`,
    options.json,
  );
}

export async function remove(name: string, { options }: Invocation<Scoped>): Promise<ExitCode> {
  const setup = setUpQuietly(options);
  const registry = new ServerRegistry(setup);
  const [scope, other] = (options.scope ? [options.scope] : SETTING_SOURCES).filter((one) => registry.has(name, one));
  if (other)
    throw new UsageError(`Both the ${scope} and the ${other} scope have a server ${name}. Choose with --scope.`);
  if (!scope) {
    const source = setup.config.mcp.servers.find((server) => server.name === name)?.source;
    const elsewhere = `${name} comes from ${source}, which this command leaves alone. Edit it there, or use /mcp disable ${name} in the chat.`;
    throw new UsageError(
      source ? elsewhere : `There is no server ${name}. "toolscout mcp list" shows those there are.`,
    );
  }
  registry.remove(name, scope);
  return report(
    { removed: name, scope, file: registry.fileOf(scope) },
    `Removed ${name} (${scope}) from ${registry.fileOf(scope)}.`,
    options.json,
  );
}

export function list(invocation: Invocation): Promise<ExitCode> {
  return withBench(invocation, async (bench) => {
    bench.onTrouble(() => {}); // The list says it.
    bench.pool.start();
    await bench.pool.settle(invocation.signal);
    const { servers } = bench.pool.catalog;
    const rows = servers.map(({ name, status, tools, error }) => {
      const { endpoint, source } = bench.pool.server(name).config;
      return { name, type: endpoint.type, source, status, tools: tools.length, error };
    });
    if (invocation.options.json) printJson({ servers: rows });
    else show(serversReport(servers));
    return EXIT.done;
  });
}

/** A mistaken value is not repeated in `form`, since it may be a secret. */
function pairs(values: readonly string[], separator: string, form: string): JsonObject {
  return Object.fromEntries(
    values.map((value) => {
      const at = value.indexOf(separator);
      if (at < 1) throw new UsageError(form);
      return [value.slice(0, at).trim(), separator === ':' ? value.slice(at + 1).trim() : value.slice(at + 1)];
    }),
  );
}

function report(json: JsonObject, text: string, asJson = false): ExitCode {
  if (asJson) printJson(json);
  else print(text);
  return EXIT.done;
}
