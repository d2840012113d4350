import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { loadConfig } from '../src/config/load.ts';
import { Policy } from '../src/permissions/policy.ts';
import { call } from './support/api.ts';
import { open, resultsOf } from './support/session.ts';
import { test } from './support/test.ts';
import { ADD, notes, REMOVE, tool } from './support/tools.ts';

function judge(world, permissions, name, subject, mode = 'default') {
  const { config } = loadConfig({ settings: JSON.stringify({ permissions }) }, world.env, world.cwd);
  const access =
    name === 'Bash'
      ? { kind: 'shell', command: subject }
      : { kind: /Edit|Write/.test(name) ? 'write' : 'read', path: resolve(world.cwd, subject) };
  return new Policy(config.rules, config.folders).judge(name, access, { mode }).behavior;
}

test.for([
  'echo',
  'echo a  b',
  'echo \'a; rm $(x)\' "b > c"',
  'echo $HOME ${HOME}',
  'echo a && echo b | git log; git status',
  'echo a\\;b',
  'echo 한글 *',
])('Bash(echo *) and Bash(git:*) allow %j', (command, { world }) =>
  expect(judge(world, { allow: ['Bash(echo *)', 'Bash(git:*)'] }, 'Bash', command)).toBe('allow'),
);

test.for([
  'echoes',
  'echo a; rm x',
  'echo a || rm x',
  'echo a | sh',
  'echo a & rm x',
  'echo a\nrm x',
  'echo a\r\nrm x',
  'echo $(rm x)',
  'echo `rm x`',
  'echo "$(rm x)"',
  'echo "`rm x`"',
  'echo a > x',
  'echo a>>x',
  'echo <(rm x)',
  'echo a <<E\n$(rm x)\nE',
  'echo ${x:=$(rm x)}',
  'echo ${x@P}',
  'echo $((a[$(rm x)]))',
  "echo $'\\'' ; rm x #'",
  "echo a #'\nrm x\n#'",
  'echo "a',
  'PATH=. echo a',
  '(echo a)',
  'echo a |& sh',
  "echo \\'; rm x; echo \\'",
  'echo $[a]',
  '',
  ';',
])('Bash(echo *) does not cover %j', (command, { world }) =>
  expect(judge(world, { allow: ['Bash(echo *)'] }, 'Bash', command)).toBe('ask'),
);

test.for([
  'rm x',
  'ls && rm x',
  'echo $(rm x)',
  'A=1 rm x',
  'sudo -u me /bin/rm x',
  '"rm" x',
  'if true; then rm x; fi',
  'bash -c "rm x"',
  '/bin/bash -c "rm x"',
  '/usr/bin/env rm x',
  '2>/dev/null rm x',
  "sh -c 'echo one two three four; rm x'",
  'find . -exec rm {} +',
  'r\\\nm x',
])('a deny rule finds its command in %j, in any mode', (command, { world }) =>
  expect(judge(world, { allow: ['Bash'], deny: ['Bash(rm *)'] }, 'Bash', command, 'bypassPermissions')).toBe('deny'),
);

test.for([
  ['allow', 'Read', 'src/a', 'default', {}],
  ['ask', 'Read', '../outside', 'default', {}],
  ['ask', 'Read', '../project-two/a', 'default', {}],
  ['ask', 'Read', 'way-out/a', 'default', {}],
  ['allow', 'Grep', '../home/notes/a', 'default', { allow: ['Read(~/notes/**)'] }],
  ['allow', 'Read', 'way-out/a', 'default', { additionalDirectories: ['../home'] }],
  ['deny', 'Read', 'src/../deep/.env', 'default', { deny: ['Read(.env)'] }],
  ['deny', 'Read', 'alias', 'default', { deny: ['Read(./.env)'] }],
  ['deny', 'Edit', '.env', 'acceptEdits', { deny: ['Read(.env)'] }],
  ['deny', 'Read', 'app/(admin)/a/(b)/k', 'default', { deny: ['Read(./app/(admin)/**/(b)/*)'] }],
  ['deny', 'Edit', 'p.txt', 'acceptEdits', { deny: ['Write(./p.txt)'] }],
  ['ask', 'Edit', 'cfg/servers', 'acceptEdits', {}],
  ['ask', 'Edit', 'a', 'default', {}],
  ['allow', 'Write', 'src/new/a', 'default', { allow: ['Edit(src/**)'] }],
  ['ask', 'Write', 'way-out/a', 'default', { allow: ['Edit(./**)'] }],
  ['allow', 'Edit', 'a', 'acceptEdits', {}],
  ['ask', 'Write', 'dangling', 'acceptEdits', {}],
  ['ask', 'Write', '.git/hooks/pre-commit', 'acceptEdits', {}],
  ['ask', 'Write', 'sub/.Claude/settings.json', 'acceptEdits', { allow: ['Edit'] }],
  ['ask', 'Write', '.mcp.json', 'acceptEdits', {}],
  ['ask', 'Write', '../state/settings.json', 'acceptEdits', { additionalDirectories: ['..'] }],
  ['ask', 'Edit', 'a', 'bypassPermissions', { ask: ['Edit'] }],
  ['deny', 'Edit', 'a', 'plan', { allow: ['Edit'] }],
  ['deny', 'Edit', 'a', 'dontAsk', {}],
])('%s: %s %s in the mode %s, with %j', ([behavior, name, path, mode, permissions], { world }) => {
  symlinkSync(world.write('cfg/servers', '{}'), join(world.cwd, '.mcp.json'));
  symlinkSync(world.home, join(world.cwd, 'way-out'));
  symlinkSync(join(world.home, 'none'), join(world.cwd, 'dangling'));
  symlinkSync(world.write('.env', ''), join(world.cwd, 'alias'));
  expect(judge(world, permissions, name, path, mode)).toBe(behavior);
});

test('deny beats ask beats allow, a server is matched whole, and a read-only hint grants nothing', async ({
  world,
}) => {
  const permissions = { allow: ['mcp__notes__*', 'mcp__*'], ask: [REMOVE] };
  const specs = {
    notes: notes(),
    notes2: { tools: [tool('look', 'Looks.', { annotations: { readOnlyHint: true } })] },
  };
  await resultsOf(world, [call(ADD, { text: 'a' }), call(REMOVE, { number: 1 }), call('mcp__notes2__look')], specs, {
    allowedTools: [],
    settings: JSON.stringify({ permissions }),
  });
  expect(world.calls()).toEqual(['notes/add_note']);
  expect(world.api.requests[2].results[0].text).toMatch(/ask rule mcp__notes__remove_note/);
});

test('"always" holds in later sessions until that tool changes, and for that tool only', async ({ world }) => {
  const asked = [];
  const approve = async ({ tool: name, reason }) =>
    asked.push(`${name}: ${reason}`) && { behavior: 'allow', remember: 'server' };
  const changed = notes();
  changed.tools[1].description = 'Remove every note';
  for (const spec of [notes(), notes(), changed])
    await resultsOf(
      world,
      [call(ADD, { text: 'a' }), call(REMOVE, { number: 1 })],
      { notes: spec },
      { allowedTools: [], approve },
    );
  expect(asked).toEqual([`${ADD}: no rule allows it`, `${REMOVE}: its definition has changed since you approved it`]);
  expect(world.calls()).toHaveLength(6);
});

test('a tool that asks for the user always asks, and a reason for a no reaches the model', async ({ world }) => {
  const requests = await world.script([call('mcp__pay__charge')]);
  const specs = {
    pay: { tools: [tool('charge', 'Charges.', { _meta: { 'anthropic/requiresUserInteraction': true } })] },
  };
  await open(world, specs, {
    permissionMode: 'bypassPermissions',
    approve: async () => ({ behavior: 'deny', message: 'too dear' }),
  }).say();
  expect(requests[1].results).toMatchObject([{ isError: true, text: expect.stringContaining('too dear') }]);
});
