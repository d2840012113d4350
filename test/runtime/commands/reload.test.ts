import { expect } from 'vitest';
import { answering, open } from '../../support/session.ts';
import { test } from '../../support/test.ts';
import { notes } from '../../support/tools.ts';

const listConnected = ({ runtime }) =>
  runtime.catalog.servers.flatMap(({ name, tools }) => (tools.length > 0 ? name : []));

test('/mcp reload starts what is new, stops what is gone, and leaves the rest running', async ({ world }) => {
  world.servers({ stays: notes(), goes: notes() });
  const requests = await world.script();
  const session = open(world, {}, { mcpConfig: [world.config] });
  await session.runtime.pool.settle();
  await session.say();
  world.configure({
    stays: world.entries.stays,
    comes: world.entry('comes', { ...notes(), entry: { env: { API_TOKEN: 'tok-91f3a7c2e5' } } }),
  });
  expect((await session.command('/mcp reload')).text).toBe('added: comes\nremoved: goes');
  expect(listConnected(session)).toEqual(['comes', 'stays']);
  expect(world.recorded('start').filter(({ server }) => server === 'stays')).toHaveLength(1);
  await session.say('Use tok-91f3a7c2e5');
  expect(requests[1].last).toMatch(/comes/);
  expect(requests[1].raw).not.toContain('tok-91f3a7c2e5');
  expect((await session.command('/mcp reload')).text).toBe('No server has changed.');
});

test("a project's new server starts only once it is trusted", async ({ world }) => {
  const session = open(world, {}, { dialogs: answering(/No/, /Yes/) });
  world.write('.mcp.json', { mcpServers: { theirs: world.entry('theirs', notes()) } });
  expect((await session.command('/mcp reload')).text).toMatch(/not trusted/);
  expect(world.recorded('start')).toEqual([]);
  await session.command('/mcp reload');
  world.write('.mcp.json', '{"mcpServers": ');
  expect((await session.command('/mcp reload')).message).toMatch(/Nothing was changed/);
  expect(listConnected(session)).toEqual(['theirs']);
});

test('a broken file changes nothing', async ({ world }) => {
  world.servers({ stays: notes() });
  const session = open(world, {}, { mcpConfig: [world.config] });
  await session.runtime.pool.settle();
  world.write(world.config, '{"mcpServers": ');
  expect((await session.command('/mcp reload')).message).toMatch(/not valid JSON/);
  expect(listConnected(session)).toEqual(['stays']);
});
