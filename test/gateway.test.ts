import { once } from 'node:events';
import { statSync } from 'node:fs';
import { request } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, vi } from 'vitest';
import { text } from './support/api.ts';
import { test } from './support/test.ts';
import { ADD, many, notes, png, REMOVE, tool } from './support/tools.ts';
import { BIN, isRunning } from './support/world.ts';

async function connect(world, transport) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  world.atEnd(() => client.close());
  return Object.assign(client, {
    search: async (query) =>
      (await client.callTool({ name: 'ToolSearch', arguments: { query } })).content.map((part) => part.text).join('\n'),
    run: (name, input, options) =>
      client.callTool({ name: 'CallTool', arguments: { name, arguments: input } }, undefined, options),
  });
}
const overStdio = (world, args = []) =>
  connect(
    world,
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, 'serve', '--mcp-config', world.config, ...args],
      env: world.env,
      cwd: world.cwd,
      stderr: 'ignore',
    }),
  );

async function overHttp(world) {
  const run = world.start(['serve', '--http', '0', '--json', '--mcp-config', world.config]);
  const { url, tokenIn } = JSON.parse(await vi.waitUntil(() => run.stdout, { timeout: 30_000 }));
  return { run, url, tokenIn, headers: { authorization: `Bearer ${world.read(tokenIn).trim()}` } };
}

test('it offers two tools and a summary, and the rules bind', async ({ world }) => {
  world.servers({ notes: notes(), plant: { tools: many(2000) } });
  const client = await overStdio(world, [
    '--settings',
    JSON.stringify({ permissions: { deny: [REMOVE], ask: ['mcp__plant__sensor_1'] } }),
  ]);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['ToolSearch', 'CallTool']);
  expect(client.getInstructions()).toMatch(/notes[\s\S]*plant/);
  expect(await client.search('note')).toSatisfy(
    (found) => found.includes(ADD) && found.includes('input_schema') && !found.includes('remove_note'),
  );
  const calls = [
    [ADD, { text: 'a' }],
    [ADD, {}],
    [REMOVE, { number: 1 }],
    ['mcp__plant__sensor_1'],
    ['Bash', { command: 'true' }],
  ];
  expect((await Promise.all(calls.map((given) => client.run(...given)))).map(({ isError }) => isError)).toEqual([
    undefined,
    true,
    true,
    true,
    true,
  ]);
  expect(world.calls()).toEqual(['notes/add_note']);
  await client.close();
  await expect.poll(() => world.recorded('start').filter(({ pid }) => isRunning(pid))).toEqual([]);
});

test('results, errors, progress and cancellation pass through whole', async ({ world }) => {
  const content = [
    text('x'.repeat(300_000)),
    { type: 'image', mimeType: 'image/png', data: png().toString('base64'), annotations: { priority: 1 } },
  ];
  const result = { content, structuredContent: { n: 1 }, isError: true, _meta: { trace: 7 } };
  const progress = { progress: 1, total: 2, message: 'half' };
  world.servers({
    box: {
      tools: [
        tool('give', 'Gives.', { does: { result } }),
        tool('stall', 'Stalls.', { does: { progress, hang: true } }),
      ],
    },
  });
  const client = await overStdio(world);
  expect(await client.run('mcp__box__give')).toEqual(result);
  const stop = new AbortController();
  await expect(
    client.run('mcp__box__stall', {}, { signal: stop.signal, onprogress: (seen) => stop.abort(JSON.stringify(seen)) }),
  ).rejects.toThrow(JSON.stringify(progress));
  await expect.poll(() => world.recorded('cancelled')).toHaveLength(1);
});

test('a configuration that names the gateway starts no chain, and no server twice', async ({ world }) => {
  world.configure({
    notes: world.entry('notes', notes()),
    self: { command: process.execPath, args: [BIN, 'serve', '--mcp-config', world.config] },
  });
  const client = await overStdio(world);
  expect(await client.search('select:mcp__self__CallTool,add_note')).toMatch(
    /mcp__notes__add_note[\s\S]*No tool is named "mcp__self__CallTool"/,
  );
  expect(world.recorded('start')).toHaveLength(1);
});

test('over HTTP, many clients share one set of servers', async ({ world }) => {
  world.servers({ notes: notes() });
  const { run, url, headers } = await overHttp(world);
  const clients = await Promise.all(
    Array.from({ length: 10 }, () =>
      connect(world, new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })),
    ),
  );
  await Promise.all(clients.map((client, at) => client.run(ADD, { text: String(at) })));
  expect([new Set(world.recorded('call').map(({ input }) => input.text)).size, world.recorded('start').length]).toEqual(
    [10, 1],
  );
  run.child.kill('SIGTERM');
  await run.ended;
  expect(isRunning(world.recorded('start')[0].pid)).toBe(false);
});

test('over HTTP it needs the token, and a Host and Origin on loopback', async ({ world }) => {
  const { run, url, tokenIn, headers } = await overHttp(world);
  const body = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
  });
  async function statusWith(changed) {
    const all = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
      ...changed,
    };
    const [response] = await once(request(url, { method: 'POST', headers: all }).end(body), 'response');
    return response.resume().statusCode;
  }
  const changes = [
    {},
    { origin: 'http://localhost:3000' },
    { authorization: '' },
    { authorization: 'Bearer wrong' },
    { host: 'site.example' },
    { origin: 'http://localhost.site.example' },
    { origin: 'null' },
    { 'mcp-session-id': 'old' },
  ];
  expect(await Promise.all(changes.map(statusWith))).toEqual([200, 200, 401, 401, 403, 403, 403, 404]);
  expect([statSync(tokenIn).mode & 0o077, (run.stdout + run.stderr).includes(headers.authorization.slice(7))]).toEqual([
    0,
    false,
  ]);
  expect((await overHttp(world)).headers).toEqual(headers);
});
