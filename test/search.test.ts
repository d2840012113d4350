import { expect } from 'vitest';
import { call, find } from './support/api.ts';
import { test } from './support/test.ts';
import { ADD, notes } from './support/tools.ts';

test('searches, loads and calls a tool', async ({ world }) => {
  world.servers({ notes: notes() });
  const requests = await world.script([find('add a note'), call(ADD, { text: 'milk' }), 'Noted.']);
  const { stdout } = await world.ask(['--allowedTools', 'mcp__notes__*']);
  expect(requests[0].mcpTools).toEqual([]);
  expect(requests[1].found[0]).toBe(ADD);
  expect(world.recorded('call')).toMatchObject([{ tool: 'add_note', input: { text: 'milk' } }]);
  expect(stdout).toBe('Noted.\n');
});
