// Runs an entry's `headersHelper`: a shell command that prints headers as JSON. All that it prints is secret.
import { z } from 'zod';
import { runCommand } from '../core/command.ts';
import { HEADER_FORM, isHeader } from '../core/headers.ts';
import type { RemoteEndpoint } from '../core/server.ts';
import type { Host } from './host.ts';

const TIMEOUT_MS = 10_000;
const CREDENTIAL = /TOKEN|SECRET|PASSWORD|KEY|AUTH|CREDENTIAL/i;
const NEVER_SECRET = /^(accept|content-type|user-agent)$/i;
/** A shorter value, such as "true", is also a word that tools need. */
const SHORTEST_SECRET = 6;

export async function runHeadersHelper(
  name: string,
  { url, headersHelper }: RemoteEndpoint,
  { config, processes, scrubber }: Host,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  if (!headersHelper) return {};
  const { command, fromProject } = headersHelper;
  const inherited = Object.entries(config.childEnv).filter(([variable]) => !fromProject || !CREDENTIAL.test(variable));
  const env = { ...Object.fromEntries(inherited), CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url };
  const launch = { command, args: [], shell: true, env, cwd: config.folders.cwd };
  const { stdout, stderr, code, stopped } = await runCommand(processes, launch, TIMEOUT_MS, signal);

  const headers = parse(stdout);
  const values = Object.entries(headers ?? {}).flatMap(([key, value]) =>
    NEVER_SECRET.test(key) ? [] : [value.trim(), value.trim().replace(/^(Bearer|Basic|Token) +/i, '')],
  );
  scrubber.add(values.filter((value) => value.length >= SHORTEST_SECRET));
  if (stopped) throw new Error(`its headersHelper was stopped, because ${stopped}`);
  if (code !== 0) throw new Error(`its headersHelper exited with code ${code}. ${stderr.trim().split('\n').at(-1)}`);
  if (!headers) throw new Error('its headersHelper must print a JSON object of strings, such as {"X-Key": "…"}');
  if (Object.entries(headers).some(([key, value]) => !isHeader(key, value)))
    throw new Error(`its headersHelper printed a header that cannot be sent: ${HEADER_FORM}`);
  return headers;
}

function parse(json: string): Record<string, string> | undefined {
  try {
    return z.record(z.string(), z.string()).parse(JSON.parse(json.trim()));
  } catch {
    return undefined; // The parser's message would quote the output.
  }
}
