import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { open } from '../support/session.ts';
import { test } from '../support/test.ts';

function createRepository(world) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.test', ...args], {
      cwd: world.cwd,
      env: world.env,
    });
  git('init', '-qb', 'fix-cart');
  world.write('cart.js', 'one');
  git('add', '.');
  git('commit', '-qm', 'Start');
  return git;
}

async function firstMessage(world, options = {}) {
  const requests = await world.script();
  await open(world, {}, options).say();
  return requests[0].texts.join('\n');
}

test('the status is told at a prompt, if it has changed', async ({ world }) => {
  createRepository(world);
  const requests = await world.script();
  const session = open(world);
  await session.say();
  await session.say();
  world.write('cart.js', 'three');
  world.write('new\nline.js', '');
  await session.say();
  expect(requests.map(({ texts }) => /Git branch[^\]]*/.exec(texts[0])?.[0])).toEqual([
    'Git branch: fix-cart, with a clean status.',
    undefined,
    'Git branch: fix-cart. Its status when the user last wrote:\n M cart.js\n?? new\\nline.js',
  ]);
});

test('a long status is cut, and has no file that may not be read', async ({ world }) => {
  createRepository(world);
  for (const name of ['.env', ...Array.from({ length: 30 }, (_, at) => `f${at}`)]) world.write(name, '');
  const text = await firstMessage(world, { disallowedTools: ['Read(.env)'] });
  expect(text).toContain('\n12 not shown');
  expect(text).not.toContain('.env');
});

test.for(['core.fsmonitor', 'filter.mark.clean'])(
  'the program that %s names is not run',
  async (setting, { world }) => {
    const git = createRepository(world);
    world.write('.gitattributes', '* filter=mark');
    world.write('cart.js', 'two');
    git('config', setting, 'touch ran; cat');
    expect(await firstMessage(world)).toContain('Git branch: fix-cart');
    expect(existsSync(join(world.cwd, 'ran'))).toBe(false);
  },
);

test('a session with no tools for files hears nothing of the repository', async ({ world }) => {
  createRepository(world);
  expect(await firstMessage(world, { disallowedTools: ['Read', 'Bash'] })).not.toContain('fix-cart');
});
