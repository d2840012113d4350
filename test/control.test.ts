import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { expect, vi } from 'vitest';
import { call, find, hang } from './support/api.ts';
import { createServer } from './support/mcp-server.js';
import { test } from './support/test.ts';
import { ADD, notes } from './support/tools.ts';
import { jsonLines } from './support/world.ts';

function drive(world, args = []) {
  const flags = [
    '--input-format',
    'stream-json',
    '--output-format',
    'stream-json',
    '--verbose',
    '--setting-sources=',
    '--mcp-config',
    world.config,
  ];
  const run = world.start([...flags, ...args], { input: null });
  const lines = () => jsonLines(run.stdout.slice(0, run.stdout.lastIndexOf('\n') + 1));
  const send = (message) =>
    run.child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
  const nth = (matches, at = 0) => vi.waitUntil(() => lines().filter(matches)[at], { timeout: 30_000 });
  let ids = 0;
  async function request(subtype, fields = {}) {
    const request_id = `r${++ids}`;
    send({ type: 'control_request', request_id, request: { subtype, ...fields } });
    return (await nth(({ response }) => response?.request_id === request_id)).response;
  }
  return {
    run,
    lines,
    send,
    nth,
    request,
    prompt: (content) => send({ type: 'user', message: { role: 'user', content } }),
    answer: ({ request_id }, response) =>
      send({ type: 'control_response', response: { subtype: 'success', request_id, response } }),
  };
}
const isResult = ({ type }) => type === 'result';
const isQuestion = ({ request }) => request?.subtype === 'can_use_tool';

test('several turns, with approvals, an interruption, and changes of model, mode and servers', async ({ world }) => {
  world.servers({ notes: notes() });
  const add = call(ADD, { text: 'a' });
  const requests = await world.script([add, 'First.', add, add, 'Third.']);
  const { run, request, prompt, nth, answer } = drive(world, ['--permission-prompt-tool', 'stdio']);
  expect(await request('initialize', { hooks: null, appendSystemPrompt: 'Be kind.' })).toMatchObject({
    subtype: 'success',
  });
  prompt('One');
  answer(await nth(isQuestion), { behavior: 'allow', updatedInput: { text: 'b' } });
  expect((await nth(isResult)).result).toBe('First.');

  prompt('Two');
  const { request_id } = await nth(isQuestion, 1);
  await request('interrupt');
  expect(await nth(({ type }) => type === 'control_cancel_request')).toMatchObject({ request_id });
  expect((await nth(isResult, 1)).subtype).toBe('error_during_execution');

  await request('set_model', { model: 'claude-haiku-4-5' });
  await request('set_permission_mode', { mode: 'bypassPermissions' });
  await request('mcp_toggle', { serverName: 'notes', enabled: false });
  expect((await request('mcp_status')).response.mcpServers).toMatchObject([{ name: 'notes', status: 'disabled' }]);
  await request('mcp_reconnect', { serverName: 'notes' });
  expect((await request('get_context_usage')).response).toMatchObject({
    rawMaxTokens: 200_000,
    mcpTools: [{ name: ADD }, {}],
  });
  prompt('Three');
  run.child.stdin.end();
  expect((await run.ended).code).toBe(0);
  expect(world.recorded('call').map(({ input }) => input.text)).toEqual(['b', 'a']);
  expect(requests.at(-1).raw).toMatch(/claude-haiku-4-5.*Be kind\..*One.*Two.*Three/);
});

test('an unknown request or a bad line gets an error, and the process goes on', async ({ world }) => {
  await world.script();
  const { request, prompt, send, nth, lines } = drive(world);
  for (const line of ['{"half', '7', '{"type": "other"}', '']) send(line);
  expect((await request('initialize', { hooks: { PreToolUse: [] } })).error).toContain('"hooks"');
  expect((await request('rewind_files')).error).toContain('"rewind_files"');
  expect((await request('mcp_reconnect', { serverName: 'none' })).error).toContain('no server "none"');
  prompt('Go');
  expect((await nth(isResult)).result).toBe('Done.');
  expect(lines().filter(({ response }) => response?.error?.startsWith('Line'))).toHaveLength(3);
});

test.for(['flag', 'initialize'])(
  "the driver's own server, named by %s, is searched and called",
  async (way, { world }) => {
    if (way === 'flag') world.configure({ notes: { type: 'sdk', name: 'notes' } });
    const requests = await world.script([find('add note'), call(ADD, { text: 'a' })]);
    const { run, request, prompt, nth, answer, lines } = drive(world, ['--allowedTools', ADD]);
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    await createServer({ ...notes(), name: 'notes', journal: world.journal }).connect(theirs);
    const relayed = [];
    ours.onmessage = (mcp_response) =>
      answer(
        relayed.find((line) => line.request.message.id === mcp_response.id),
        { mcp_response },
      );
    run.child.stdout.on('data', () => {
      for (const line of lines()
        .filter((one) => one.request?.subtype === 'mcp_message')
        .slice(relayed.length))
        relayed.push(line) && ours.send(line.request.message);
    });
    await request('initialize', way === 'flag' ? {} : { sdkMcpServers: ['notes'] });
    prompt('Go');
    await nth(isResult);
    expect([requests[1].found[0], requests[2].results[0].text]).toEqual([ADD, 'ran add_note']);
  },
);

test('servers may come in initialize, as the TypeScript SDK sends them', async ({ world }) => {
  const { request } = drive(world, ['--await-initialize', '--allow-dangerously-skip-permissions', '--tools=']);
  const { response } = await request('initialize', {
    systemPrompt: [''],
    mcpServers: { notes: world.entry('notes', notes()) },
  });
  expect(response.mcp_servers_applied).toBe(true);
  await expect
    .poll(async () => (await request('mcp_status')).response.mcpServers)
    .toMatchObject([{ status: 'connected' }]);
});

test('a signal ends it in mid-turn', async ({ world }) => {
  const requests = await world.script([hang]);
  const { run, prompt } = drive(world);
  prompt('Go');
  await expect.poll(() => requests).toHaveLength(1);
  run.child.kill('SIGTERM');
  expect((await run.ended).code).toBe(130);
});

test('a session that cannot be opened ends the process', async ({ world }) => {
  const { run, prompt } = drive(world, ['--resume=none']);
  prompt('Go');
  expect(await run.ended).toMatchObject({ code: 2, stderr: expect.stringContaining('no session "none"') });
});
