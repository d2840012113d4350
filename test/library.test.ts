import { expect } from 'vitest';
import { z } from 'zod';
import { AbortError, createSdkMcpServer, query, tool } from '../dist/index.js';
import { call, find, hang, text } from './support/api.ts';
import { examplesIn, link } from './support/docs.ts';
import { test } from './support/test.ts';
import { ADD, many, notes, png } from './support/tools.ts';
import { isRunning } from './support/world.ts';

/** `env` is laid over this process's own, so all of that is unset. */
const within = (world, options = {}) => ({
  cwd: world.cwd,
  ...options,
  env: {
    ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])),
    ...world.env,
    ...options.env,
  },
});
const user = (content) => ({ type: 'user', message: { role: 'user', content }, parent_tool_use_id: null });

async function all(messages) {
  const list = [];
  for await (const message of messages) list.push(message);
  return list;
}

test.for([
  [10, false],
  [3000, true],
])('the first example, with %i tools on an HTTP server, searches: %s', async ([amount, searches], { world }) => {
  const { origin } = await world.remote('enterprise-tools', { tools: many(amount) });
  const requests = await world.script([
    ...(searches ? [find('select:sensor_7')] : []),
    call('mcp__enterprise-tools__sensor_7'),
    'It ran.',
  ]);
  link(world, 'toolscout');
  const program = world.write(
    'app.mjs',
    examplesIn('docs/library.md', 'ts')[0].replace('https://tools.example.com', origin),
  );
  expect(await world.start([], { program, env: { ENABLE_TOOL_SEARCH: 'false' } }).ended).toMatchObject({
    code: 0,
    stdout: 'It ran.\n',
    stderr: '',
  });
  expect([requests[0].mcpTools.length, world.calls()]).toEqual([searches ? 0 : amount, ['enterprise-tools/sensor_7']]);
});

test('the second example finds its own tool by the hint, and loads no React', async ({ world }) => {
  const requests = await world.script([find('imperial'), call('mcp__units__convert', { miles: 10 }), 'About 16 km.']);
  link(world, 'toolscout', 'zod');
  const program = world.write('app.mjs', examplesIn('docs/library.md', 'ts')[1]);
  const run = await world.start([], { program, env: { NODE_V8_COVERAGE: 'coverage' } }).ended;
  expect(run).toMatchObject({ code: 0, stdout: 'About 16 km.\n' });
  expect(requests[1].raw).toContain('A distance in miles');
  expect(requests[2].results[0].text).toBe('16.09 km');
  expect(world.loadedChunks('coverage').filter((code) => code.includes('react.transitional.element'))).toEqual([]);
});

test.for([
  [{ hooks: {} }, /does not support the option "hooks"/],
  [{ maxTurns: 'two' }, /options\.maxTurns is not valid/],
  [{ systemPrompt: { type: 'preset', preset: 'other' } }, /options\.systemPrompt/],
])('the options %j are refused by name', ([options, message]) => {
  expect(() => query({ prompt: 'Go.', options })).toThrow(message);
});

test('streaming input: images, an interruption, a new model, and a resume', async ({ world }) => {
  const requests = await world.script([() => running.interrupt().then(hang), 'Second.']);
  async function* prompts() {
    yield user('One');
    yield user([
      text('Two'),
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: png().toString('base64') } },
    ]);
    yield user([{ type: 'document' }]);
  }
  const running = query({ prompt: prompts(), options: within(world) });
  await running.setModel('claude-opus-5-6');
  const results = (await all(running)).filter(({ type }) => type === 'result');
  expect(results.map(({ result, errors }) => result ?? errors[0])).toEqual([
    'Interrupted.',
    'Second.',
    expect.stringContaining('A prompt must be'),
  ]);
  await all(query({ prompt: 'Three', options: within(world, { resume: results[0].session_id }) }));
  expect(requests[2].raw).toMatch(/claude-opus-5-6.*One.*"image".*Two.*Second\..*Three/);
});

test('canUseTool can change the input, refuse, or fail, and only a valid yes runs the call', async ({ world }) => {
  const answers = [
    { behavior: 'allow', updatedInput: { text: 'b' } },
    { behavior: 'allow', updatedInput: {} },
    { behavior: 'deny', message: 'no' },
    undefined,
  ];
  await world.script(Array(5).fill(call(ADD, { text: 'a' })));
  const canUseTool = async () => (answers.length > 0 ? answers.shift() : Promise.reject(new Error('broken')));
  const messages = await all(
    query({
      prompt: 'Go.',
      options: within(world, { canUseTool, mcpServers: { notes: world.entry('notes', notes()) } }),
    }),
  );
  expect(world.recorded('call')).toMatchObject([{ input: { text: 'b' } }]);
  expect(messages.at(-1).permission_denials).toHaveLength(3);
});

test('two queries at once can share an in-process server, and nothing else', async ({ world }) => {
  const echo = tool('echo', 'Echo a word', { word: z.string() }, async ({ word }) => ({ content: [text(word)] }));
  const mcpServers = { own: createSdkMcpServer({ name: 'own', tools: [echo] }) };
  const requests = await world.script([], {
    screen: ({ results, body }) => results[0]?.text ?? call('mcp__own__echo', { word: body.model }),
  });
  const run = (model, search) =>
    all(
      query({
        prompt: 'Go.',
        options: within(world, { model, mcpServers, allowedTools: ['mcp__own'], env: { ENABLE_TOOL_SEARCH: search } }),
      }),
    );
  const ends = (await Promise.all([run('one', 'true'), run('two', 'auto')])).map((messages) => messages.at(-1).result);
  expect(ends).toEqual(['one', 'two']);
  expect(Object.fromEntries(requests.map(({ body, mcpTools }) => [body.model, mcpTools.length]))).toEqual({
    one: 0,
    two: 1,
  });
});

test.for(['break', 'abort', 'close'])('%s stops the servers', async (way, { world }) => {
  await world.script([hang]);
  const abortController = new AbortController();
  const running = query({
    prompt: 'Go.',
    options: within(world, { abortController, mcpServers: { notes: world.entry('notes', notes({ stubborn: true })) } }),
  });
  await expect.poll(() => running.mcpServerStatus()).toMatchObject([{ name: 'notes', status: 'connected' }]);
  const loop = async () => {
    for await (const _message of running) {
      if (way === 'break') break;
      if (way === 'abort') abortController.abort();
      else running.close();
    }
  };
  expect(await loop().catch((error) => error instanceof AbortError)).toBe(way === 'abort' ? true : undefined);
  expect(isRunning(world.recorded('start')[0].pid)).toBe(false);
});
