import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { call } from '../../support/api.ts';
import { bash, edit, FREE, read, write } from '../../support/built-ins.ts';
import { answering, open } from '../../support/session.ts';
import { delegate } from '../../support/subagents.ts';
import { test } from '../../support/test.ts';
import { notes } from '../../support/tools.ts';
import { KEY } from '../../support/world.ts';

const ORIGINAL = `\uFEFFtotal = 1\r\nkey = ${KEY}\r\n`;
const changed = (total) => ORIGINAL.replace('total = 1', `total = ${total}`);

/** Two prompts. Each edits cart.js, and the second also makes a file and runs a command. */
async function work(world, dialogs = answering()) {
  world.write('cart.js', ORIGINAL);
  const requests = await world.script([
    ...[read('cart.js'), edit('cart.js', 'total = 1', 'total = 2'), 'Made it two.'],
    ...[edit('cart.js', 'total = 2', 'total = 3'), write('lib/new.js', 'new\n'), bash('true'), 'Made it three.'],
  ]);
  const session = open(world, {}, { ...FREE, dialogs });
  await session.say('First');
  await session.say('Second');
  return { session, requests };
}

test('/undo restores exact bytes, deletes what was made, names what lasts, and only adds to the log', async ({
  world,
}) => {
  const { session, requests } = await work(world);
  const [{ folder }] = session.runtime.archive.list();
  const log = readFileSync(join(folder, 'log.jsonl'), 'utf8');
  const { text, prompt } = await session.command('/undo');
  expect([world.read('cart.js'), existsSync(join(world.cwd, 'lib')), prompt]).toEqual([changed(2), false, 'Second']);
  expect(text).toContain('cannot be undone: Bash(true)');
  await session.say('Third');
  expect(['Made it two', 'Made it three'].map((reply) => requests.at(-1).raw.includes(reply))).toEqual([true, false]);
  expect(readFileSync(join(folder, 'log.jsonl'), 'utf8').startsWith(log)).toBe(true);
  const saved = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.checkpoint'));
  expect(new Set(saved.map((name) => statSync(join(folder, name)).mode & 0o77))).toEqual(new Set([0]));
});

test('/undo works after a resume, prompt by prompt', async ({ world }) => {
  await (await work(world)).session.close();
  const session = open(world, {}, { resume: true });
  await session.command('/undo');
  await session.command('/undo');
  expect(world.read('cart.js')).toBe(ORIGINAL);
  expect((await session.command('/undo')).message).toMatch(/no prompt to take back/);
});

test.for([
  ['keeps', /Keep/, 'mine', false],
  ['restores', /Restore/, changed(2), false],
  ['cancels', undefined, 'mine', true],
])(
  'a file that the user changed since is asked about, and the user %s',
  async ([, answer, content, stays], { world }) => {
    const dialogs = answering(answer);
    const { session } = await work(world, dialogs);
    world.write('cart.js', 'mine');
    await session.command('/undo');
    expect(dialogs.asked).toEqual([expect.stringMatching(/^cart\.js has changes/)]);
    expect([world.read('cart.js'), existsSync(join(world.cwd, 'lib/new.js'))]).toEqual([content, stays]);
  },
);

test.for([
  [/and the files/, ORIGINAL, false],
  [/Only the conversation/, changed(3), false],
  [/Only the files/, ORIGINAL, true],
])('/rewind with %s', async ([scope, content, isRemembered], { world }) => {
  const { session, requests } = await work(world, answering(/First/, scope));
  await session.command('/rewind');
  await session.say('Third');
  expect([world.read('cart.js'), requests.at(-1).raw.includes('Made it two')]).toEqual([content, isRemembered]);
  expect(requests.at(-1).raw.includes('put these files back')).toBe(isRemembered);
});

test('/undo covers the edits of subagents and scripts', async ({ world }) => {
  const script = call('RunScript', { code: "await tools.Write({ file_path: 'b.txt', content: 'b' })" });
  await world.script([delegate('Write a.txt'), write('a.txt', 'a'), 'Written.', script]);
  const session = open(world, { notes: notes() }, FREE);
  await session.say();
  expect(readdirSync(world.cwd)).toEqual(['a.txt', 'b.txt']);
  await session.command('/undo');
  expect(readdirSync(world.cwd)).toEqual([]);
});

test('a file that was deleted since comes back with its mode', async ({ world }) => {
  const script = world.write('run.sh', 'echo 1\n');
  chmodSync(script, 0o750);
  await world.script([read(script), edit(script, '1', '2'), bash('rm run.sh')]);
  const session = open(world, {}, { ...FREE, dialogs: answering(/Restore/) });
  await session.say();
  await session.command('/undo');
  expect([world.read(script), statSync(script).mode & 0o777]).toEqual(['echo 1\n', 0o750]);
});

test('/diff shows what the session changed, without secrets', async ({ world }) => {
  const { files } = await (await work(world)).session.command('/diff');
  expect(files.map(({ path, note }) => [path, note])).toEqual([
    ['cart.js', ''],
    ['lib/new.js', 'new'],
  ]);
  expect(files[0].diff).toMatch(/-.?total = 1[\s\S]*\+.?total = 3/);
  expect(files[0].diff).not.toContain(KEY);
});

test('the model cannot read a checkpoint', async ({ world }) => {
  const { session, requests } = await work(world);
  const [{ folder }] = session.runtime.archive.list();
  const name = readdirSync(folder, { recursive: true }).find((file) => file.endsWith('.checkpoint'));
  world.api.steps = [read(join(folder, name))];
  await session.say();
  expect(requests.at(-1).results[0].isError).toBe(true);
});
