// A stdio MCP server that replays a file. It has no SDK to load, so that a benchmark measures the client.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const PAGE = 1000;
const { tools, instructions, startupMs = 0 } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const answers = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'replay', version: '1' },
    instructions,
  }),
  'tools/list': ({ cursor = '0' }) => ({
    tools: tools.slice(+cursor, +cursor + PAGE),
    nextCursor: +cursor + PAGE < tools.length ? String(+cursor + PAGE) : undefined,
  }),
  'tools/call': () => ({ content: [{ type: 'text', text: 'Saved.' }] }),
};

await sleep(startupMs);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  const outcome = answers[method]
    ? { result: answers[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined && method) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
}
