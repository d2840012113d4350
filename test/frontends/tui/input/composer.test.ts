import { expect } from 'vitest';
import { chat, ctrl, KEYS } from '../../../support/terminal.ts';
import { test } from '../../../support/test.ts';

const promptOf = ({ body }) => body.messages.at(-1).content.at(-1).text;

test('the editor: wide characters, lines, completion, and a history that lasts', async ({ world }) => {
  world.write('src/main.ts', '');
  const requests = await world.script();
  const screen = await chat(world);
  await screen.press('한', '글', 'x', KEYS.left, KEYS.left);
  await expect.poll(() => screen.cursor).toEqual({ row: '> 한글x', column: 4 });
  await screen.press(ctrl('e'), ctrl('j'), '@sr', KEYS.tab, KEYS.tab);
  await screen.paste('a\r\nb');
  await expect.poll(() => screen.cursor).toEqual({ row: '  b', column: 3 });
  expect(requests).toEqual([]);
  await screen.press(KEYS.enter);
  await screen.shows(/Done\./);
  await screen.press('/exi', KEYS.tab, KEYS.enter);
  await expect.poll(() => screen.exitCode).toBe(0);

  const next = await chat(world);
  await next.press(KEYS.up);
  await next.shows(/> \/exit/);
  await next.press(ctrl('u'), ctrl('r'), 'main', KEYS.enter, KEYS.enter);
  await expect.poll(() => requests.map(promptOf)).toEqual(Array(2).fill('한글x\n@src/main.ts a\nb'));
});
