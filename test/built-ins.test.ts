import { chmodSync, existsSync, lstatSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { call } from './support/api.ts';
import { open, resultsOf } from './support/session.ts';
import { test } from './support/test.ts';
import { png } from './support/tools.ts';
import { isRunning, KEY } from './support/world.ts';

const FREE = { permissionMode: 'bypassPermissions' };
const texts = async (world, calls, options = FREE) =>
  (await resultsOf(world, calls, {}, options)).map(({ text }) => text);
const read = (file_path, more) => call('Read', { file_path, ...more });
const edit = (file_path, old_string, new_string, more) => call('Edit', { file_path, old_string, new_string, ...more });
const bash = (command, more) => call('Bash', { command, ...more });
const like = (...forms) => forms.map((form) => expect.stringMatching(form));

test('Read gives numbered parts and images, and refuses other binaries', async ({ world }) => {
  world.write('a.txt', '\uFEFFone\r\ntwo\r\nthree\r\n');
  world.write('a.bin', Buffer.from([1, 0, 2]));
  world.write('a.png', png());
  const results = await resultsOf(
    world,
    [
      read('a.txt'),
      read('a.txt', { offset: 2, limit: 1 }),
      read('a.bin'),
      read('none'),
      read('.'),
      read('/dev/zero'),
      read('a.png'),
    ],
    {},
    FREE,
  );
  expect(results.slice(0, 6).map(({ text }) => text)).toEqual(
    like(/^1\tone\n2\ttwo\n3\tthree$/, /^2\ttwo\n.*offset 3/, /binary/, /no file/, /folder/, /not a regular file/),
  );
  expect(results[6].blocks).toMatchObject([{ type: 'image', source: { media_type: 'image/png' } }]);
});

test('Edit keeps line ends, the byte-order mark, the mode and a link', async ({ world }) => {
  const path = world.write('real.sh', '\uFEFFone\r\ntwo\r\nthree\r\n');
  chmodSync(path, 0o750);
  symlinkSync(path, join(world.cwd, 'link.sh'));
  await texts(world, [read('link.sh'), edit('link.sh', 'one\ntwo', '$& 1\n2'), edit('real.sh', 'three', '3\n4')]);
  expect(world.read('real.sh')).toBe('\uFEFF$& 1\r\n2\r\n3\r\n4\r\n');
  expect([statSync(path).mode & 0o777, lstatSync(join(world.cwd, 'link.sh')).isSymbolicLink()]).toEqual([0o750, true]);
});

test('a change that could lose something is refused', async ({ world }) => {
  world.write('a', 'x x aaa');
  world.write('unread', 'precious');
  world.write('.env', `KEY=${KEY}\n`);
  world.write('latin', Buffer.from('caf\xe9', 'latin1'));
  const meddle = () => world.write('a', 'x x aaa, by hand') && edit('a', 'x', 'y', { replace_all: true });
  const results = await texts(world, [
    ...[read('a'), edit('a', 'x', 'y'), edit('a', 'aa', 'b'), edit('a', 'z', 'y'), meddle],
    ...[
      call('Write', { file_path: 'unread', content: '' }),
      read('.env'),
      call('Write', { file_path: '.env', content: 'KEY=[redacted]\nB=1\n' }),
      edit('latin', 'caf', 'b'),
    ],
  ]);
  expect(results.slice(1)).toEqual(
    like(
      /occurs 2 times/,
      /not unique/,
      /is not in/,
      /changed since/,
      /Read it before/,
      /KEY=\[redacted\]/,
      /stands for a secret/,
      /encoding/,
    ),
  );
  expect(['a', 'unread', '.env'].map((name) => world.read(name))).toEqual([
    'x x aaa, by hand',
    'precious',
    `KEY=${KEY}\n`,
  ]);
});

test('calls of one reply that change things run in their order', async ({ world }) => {
  const steps = [
    [
      call('Write', { file_path: 'new/a', content: 'a a' }),
      edit('new/a', 'a', 'b', { replace_all: true }),
      bash('sleep 0.2; echo " c" >> new/a'),
      read('new/a'),
    ],
  ];
  expect((await texts(world, steps)).at(-1)).toBe('1\tb b c');
});

test('Bash reports failure, has no credentials, and is bounded in time and output', async ({ world }) => {
  const results = await texts(world, [
    bash('echo out; echo err >&2; exit 3'),
    bash('echo "[$ANTHROPIC_API_KEY]"; cat'),
    bash('echo begun; sleep 99', { timeout: 2000 }),
    bash('yes'),
  ]);
  expect(results).toEqual(
    like(
      /(out\nerr|err\nout)\nExit code 3/,
      /^\[\]$/,
      /begun\n.*timed out/,
      /too large to show[\s\S]*printed over 10 MB/,
    ),
  );
});

test('Bash takes its children with it, when it ends and when it is interrupted', async ({ world }) => {
  const stop = new AbortController();
  await world.script([
    bash('sleep 99 & echo $! > one'),
    bash("(trap '' TERM; sleep 99) & echo $! > tmp; mv tmp two; wait"),
  ]);
  const ending = open(world, {}, FREE).say('Go.', stop.signal);
  await expect.poll(() => existsSync(join(world.cwd, 'two'))).toBe(true);
  stop.abort();
  expect(await ending).toEqual({ kind: 'interrupted' });
  await expect.poll(() => ['one', 'two'].map((name) => isRunning(Number(world.read(name))))).toEqual([false, false]);
});

test('Glob and Grep skip what is ignored or denied, and take a pattern as text', async ({ world }) => {
  mkdirSync(join(world.cwd, '.git'));
  for (const name of ['a.ts', 'src/b.ts', 'src/c.md', 'built/d.ts', 'secret/e.ts', '../home/f.ts'])
    world.write(name, 'x\n--needle\n');
  world.write('.gitignore', 'built\n');
  const calls = [
    call('Glob', { pattern: '**/*.ts' }),
    call('Glob', { pattern: '*.ts' }),
    call('Grep', { pattern: '--needle', glob: '*.ts' }),
    call('Grep', { pattern: '(' }),
    call('Glob', { pattern: '../home/*' }),
  ];
  const results = await texts(world, calls, { disallowedTools: ['Read(./secret/**)'] });
  expect(results).toEqual([
    'a.ts\nsrc/b.ts',
    'a.ts',
    'a.ts:2:--needle\nsrc/b.ts:2:--needle',
    ...like(/regex parse error/, /outside the working folders/),
  ]);
});

test('--tools chooses the built-in tools, and the others cannot run', async ({ world }) => {
  const [result] = await texts(world, [bash('true')], { ...FREE, tools: ['Read,Grep'] });
  expect(world.api.requests[0].upFront).toEqual(['ToolSearch', 'Read', 'Grep']);
  expect(result).toMatch(/no tool "Bash"/);
});

test('AGENTS.md and CLAUDE.md are given once, from the root down, but not through a link out of the project', async ({
  world,
}) => {
  mkdirSync(join(world.cwd, '.git'));
  world.write('AGENTS.md', 'Use tabs.');
  symlinkSync(world.write('../home/private', 'Private.'), join(world.cwd, 'CLAUDE.md'));
  world.cwd = join(world.write('sub/CLAUDE.md', '\uFEFFBe brief.\r\n'), '..');
  const requests = await world.script();
  const session = open(world);
  await session.say();
  await session.say();
  expect(requests[1].raw.match(/Use tabs|Be brief|Private/g)).toEqual(['Use tabs', 'Be brief']);
});

test('odd input gets a result, and a command that makes its own process group is still ended', async ({ world }) => {
  world.write('app/(admin)/a.ts', '');
  const results = await texts(world, [
    read('a', { limit: 1e18 }),
    call('Glob', { pattern: 'app/(admin)/*' }),
    bash('set -m; sleep 99 & echo $!'),
  ]);
  expect(results).toEqual(like(/limit/, /^app\/\(admin\)\/a\.ts$/, /^\d+$/));
  await expect.poll(() => process.platform === 'linux' && isRunning(Number(results[2]))).toBe(false);
});
