// What the gateway adds to a call, and how it bears 50 clients on 10,000 tools.   Usage: gateway.ts DATA
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ADD } from '../support/tools.ts';
import { BIN } from '../support/world.ts';
import { median, rounded, spread, usageOf, withServers } from './rig.ts';

const TOKEN = 'benchmark-token-1';
const THROUGH = { name: 'CallTool', arguments: { name: ADD, arguments: { text: 'milk' } } };

async function connect(transport) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  return client;
}

async function timeCalls(transport, params) {
  const client = await connect(transport);
  const times = [];
  for (let at = 0; at < 1000; at++) {
    const startedAt = performance.now();
    if ((await client.callTool(params)).isError) throw new Error('A call failed.');
    times.push(performance.now() - startedAt);
  }
  await client.close();
  return median(times);
}

await withServers(spread(10_000), async (world) => {
  const serve = ['serve', '--mcp-config', world.config];
  const gateway = world.start([...serve, '--http', '0', '--json'], { env: { TOOLSCOUT_GATEWAY_TOKEN: TOKEN } });
  while (!gateway.stdout) await sleep(50);
  const overHttp = () =>
    new StreamableHTTPClientTransport(new URL(JSON.parse(gateway.stdout).url), {
      requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
    });

  const times = {
    direct: await timeCalls(new StdioClientTransport(world.entries.notes), {
      name: 'add_note',
      arguments: { text: 'milk' },
    }),
    stdio: await timeCalls(
      new StdioClientTransport({ command: process.execPath, args: [BIN, ...serve], env: world.env, cwd: world.cwd }),
      THROUGH,
    ),
    http: await timeCalls(overHttp(), THROUGH),
  };
  console.table(
    Object.fromEntries(
      Object.entries(times).map(([way, ms]) => [way, { medianMs: rounded(ms), addedMs: rounded(ms - times.direct) }]),
    ),
  );

  async function visit() {
    const client = await connect(overHttp());
    const results = [];
    for (let at = 0; at < 10; at++)
      results.push(
        await client.callTool({ name: 'ToolSearch', arguments: { query: `list open pull requests ${at}` } }),
        await client.callTool(THROUGH),
      );
    await client.close();
    return results;
  }
  const rows = {};
  for (let round = 1; round <= 12; round++) {
    const results = (await Promise.all(Array.from({ length: 50 }, visit))).flat();
    rows[round] = {
      requests: results.length,
      errors: results.filter(({ isError }) => isError).length,
      memoryMb: rounded(usageOf(gateway.child.pid).nowMb),
    };
  }
  console.table(rows);
});
