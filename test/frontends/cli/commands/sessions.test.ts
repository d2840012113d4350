import { expect } from 'vitest';
import { open } from '../../../support/session.ts';
import { test } from '../../../support/test.ts';

test('sessions lists the newest first, and searches prompts and answers', async ({ world }) => {
  expect((await world.run(['sessions'])).stdout).toMatch(/no session in this folder/);
  await world.script(['It is the rounding.', 'Herons.']);
  await world.ask([], { prompt: 'Why is the cart \u001B[31mwrong?' });
  await open(world).say('Name a bird');
  const titles = async (...words) =>
    (await world.json(['sessions', ...words])).sessions.map(({ title }) => title.slice(0, 6));
  expect(await titles()).toEqual(['Name a', 'Why is']);
  expect(await titles('ROUNDING', 'cart')).toEqual(['Why is']);
  expect(await titles('rounding', 'bird')).toEqual([]);
  const { stdout } = await world.run(['sessions', 'rounding', '--all']);
  expect(stdout).toMatch(/^[\da-f]{8} .*Why is the cart.*\n.*It is the rounding\.\n.*project\n/);
  expect(stdout).not.toContain('\u001B');
});
