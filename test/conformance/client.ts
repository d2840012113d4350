// The client that the MCP conformance suite drives: a workbench, and a user who agrees to everything.
// docs/servers.md has the command.

import { approve } from '../support/authority.ts';
import { startRuntime } from '../support/runtime.ts';
import { World } from '../support/world.ts';

/** The address that the suite expects of a client that is known by its metadata document. */
const CLIENT_DOCUMENT = 'https://conformance-test.local/client-metadata.json';
const MOST_SIGN_INS = 3;

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}' } = process.env;
const { client_id, client_secret: clientSecret } = JSON.parse(context);
const clientId = scenario === 'auth/basic-cimd' ? CLIENT_DOCUMENT : client_id;

const world = new World();
world.configure({ suite: { type: 'http', url: process.argv.at(-1), oauth: { clientId, clientSecret } } });
const { runtime, connect, run } = startRuntime(world, { elicit: async () => ({ action: 'accept', content: {} }) });

/** Gives the first problem, if there is any. */
async function callEveryTool() {
  const { tools, error } = await connect('suite');
  for (const { fullName, definition } of tools) {
    const numbers = Object.fromEntries((definition.inputSchema.required ?? []).map((key, at) => [key, at + 1]));
    const { isError, text } = await run(fullName, numbers);
    if (isError) return text;
  }
  return error;
}

try {
  const user = { show: async (url) => fetch(await approve(url)), pasted: () => new Promise(() => {}), browser: false };
  let problem = await callEveryTool();
  for (let signIns = 0; problem?.includes('mcp login') && signIns < MOST_SIGN_INS; signIns++) {
    await runtime.login('suite', user, new AbortController().signal);
    problem = await callEveryTool();
  }
  if (problem) throw new Error(problem);
} finally {
  await world.close();
}
