import { expect } from 'vitest';
import { read } from '../../support/built-ins.ts';
import { answering, open } from '../../support/session.ts';
import { test } from '../../support/test.ts';

test('/export writes Markdown that a result cannot break out of, and asks before it replaces a file', async ({
  world,
}) => {
  world.write('guide.md', '```sh\nls\n```\n');
  await world.script([read('guide.md'), 'It lists files.']);
  const session = open(world, {}, { dialogs: answering(/No/, /Yes/) });
  expect((await session.command('/export out.md')).message).toMatch(/nothing to export/);
  await session.say('What does it do?');
  world.write('out.md', 'mine');
  await session.command('/export out.md');
  expect(world.read('out.md')).toBe('mine');
  await session.command('/export out.md');
  expect(world.read('out.md')).toMatch(
    /## You\n\nWhat does it do\?\n\n## toolscout\n\n\*\*Read\*\*[\s\S]*\n````\n.*```sh[\s\S]*\n````\n\nIt lists files\.\n$/,
  );
});
