import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { toCommandCall } from '../../src/runtime/commands/command.ts';
import { shellCommand } from '../../src/runtime/commands/shell.ts';
import { edit, FREE, write } from '../support/built-ins.ts';
import { answering, open } from '../support/session.ts';
import { test } from '../support/test.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const openChat = (world, flags = {}) => open(world, {}, { ...FREE, dialogs: answering(), ...flags });

test('a prompt typed during a reply holds back its changes, and goes with the next request', async ({ world }) => {
  const requests = await world.script([
    () => {
      void session.say('Leave that file alone.');
      return write('cart.js', 'new');
    },
  ]);
  const session = openChat(world);
  await session.say();
  await session.idle();
  expect(requests).toHaveLength(2);
  expect(requests[1].texts.at(-1)).toContain('Leave that file alone.');
  expect(requests[1].results[0].text).toMatch(/Not run, since the user has just written/);
  expect(existsSync(join(world.cwd, 'cart.js'))).toBe(false);
});

test('@path attaches text and images, and the model may edit what it was given', async ({ world }) => {
  world.write('my notes.txt', 'Seven herons.\n');
  world.write('dot.png', Buffer.from(PIXEL, 'base64'));
  const requests = await world.script([edit('my notes.txt', 'Seven', 'Eight')]);
  await openChat(world).say('Send @"my notes.txt" and @dot.png, to ann@example.test or @nobody');
  expect(requests[0].last).toContain('Seven herons.');
  expect(requests[0].last).toContain(PIXEL);
  expect(world.read('my notes.txt')).toBe('Eight herons.\n');
});

test('@path attaches nothing that a rule denies, and nothing outside the chat', async ({ world }) => {
  world.write('.env', 'COLOUR=teal\n');
  const requests = await world.script();
  const chat = openChat(world, { disallowedTools: ['Read(.env)'] });
  await chat.say('See @.env');
  await open(world).say('See @.env');
  expect(requests.map(({ raw }) => raw.includes('teal'))).toEqual([false, false]);
  expect(chat.warnings()).toMatch(/@\.env is not attached, because of the deny rule/);
});

test('a file that is not there is reported, and a name or a package is not', async ({ world }) => {
  world.write('cart.js', 'total = 1\n');
  const requests = await world.script();
  const chat = openChat(world);
  await chat.say('Ask @ann about @types/node, @cart.js:1 and @crat.js.');
  expect(chat.warnings()).toMatch(/no such file: crat\.js\.$/);
  expect(requests[0].last).toContain('total = 1');
});

test('a compaction is shown what was attached', async ({ world }) => {
  world.write('rules.txt', 'Never rename.\n');
  await world.script();
  const chat = openChat(world);
  await chat.say('Keep to @rules.txt');
  await chat.command('/compact');
  expect(world.api.summaries[0].raw).toContain('Never rename.');
});

test('!command starts no turn, and the model sees it with the next prompt', async ({ world }) => {
  const requests = await world.script();
  const chat = openChat(world, { permissionMode: 'default' });
  expect(await chat.submit(toCommandCall(shellCommand, 'echo $((6 * 7))'))).toEqual({ kind: 'text', text: '42' });
  expect(requests).toEqual([]);
  await chat.say();
  expect(requests[0].raw).toContain('$ echo $((6 * 7))\\n42');
});
