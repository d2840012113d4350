import { expect } from 'vitest';
import { call } from './support/api.ts';
import { test } from './support/test.ts';
import { ADD, many, notes } from './support/tools.ts';

const SERVERS = { notes: notes(), plant: { tools: many(40) } };

test('the tool that a prompt needs is in the first request, and is called without a search', async ({ world }) => {
  world.servers(SERVERS);
  const requests = await world.script([call(ADD, { text: 'milk' })]);
  await world.ask(['--preload', '--allowedTools', ADD], { prompt: 'Add a note that says milk' });
  expect(requests[0].upFront).toContain(ADD);
  expect(requests[0].mcpTools).toEqual([ADD]);
  expect(world.calls()).toEqual(['notes/add_note']);
});

test.for([
  ['a prompt that needs no tool', 'Why is seven a lucky number?', [], 0],
  ['a prompt that many tools fit', 'Report a sensor reading', [], 5],
  ['a denied tool', 'Add a note', ['--disallowedTools', 'mcp__notes'], 0],
])('with the setting on, %s', async ([_case, prompt, args, loaded], { world }) => {
  world.servers(SERVERS);
  const requests = await world.script();
  await world.ask(args, { prompt, env: { TOOLSCOUT_PRELOAD: '1' } });
  expect(requests[0].mcpTools).toHaveLength(loaded);
});
