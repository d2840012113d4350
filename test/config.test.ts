import { join } from 'node:path';
import { expect } from 'vitest';
import { loadConfig } from '../src/config/load.ts';
import { test } from './support/test.ts';
import { notes } from './support/tools.ts';
import { ROOT } from './support/world.ts';

const load = (world, flags = {}, env = {}) => loadConfig(flags, { ...world.env, ...env }, world.cwd);
const commands = ({ config }) =>
  Object.fromEntries(config.mcp.servers.map(({ name, endpoint }) => [name, endpoint.command ?? endpoint.problem]));
const named = (command, ...names) => ({ mcpServers: Object.fromEntries(names.map((name) => [name, { command }])) });
const CLEAN = JSON.stringify({ mcpServers: { café: { command: 'run', args: ['http://x//y', 'a,]'] } } }, null, 2);

test('servers: flags over local over project over user, and managed over all', ({ world }) => {
  world.write('../home/.claude.json', {
    ...named('user', 'a', 'b', 'c', 'd'),
    projects: { [world.cwd]: named('local', 'c', 'd') },
  });
  world.write('.mcp.json', named('project', 'b', 'c', 'd'));
  const flags = { trustProject: true, mcpConfig: [JSON.stringify(named('flag', 'd'))] };
  expect(commands(load(world, flags))).toEqual({ a: 'user', b: 'project', c: 'local', d: 'flag' });
  expect(commands(load(world, { ...flags, strictMcpConfig: true }))).toEqual({ d: 'flag' });
  expect(commands(load(world, { settingSources: ['project'] }))).toEqual({ b: 'project', c: 'project', d: 'project' });
  world.write('../managed/managed-mcp.json', named('managed', 'm'));
  expect(commands(load(world, flags))).toEqual({ m: 'managed' });
});

test('settings: managed over flags over local over project over user, with the rules of all', ({ world }) => {
  const layers = [
    '../home/.claude/settings.json',
    '.claude/settings.json',
    '.claude/settings.local.json',
    'flag.json',
    '../managed/managed-settings.d/a.json',
  ];
  const models = layers.map((path) => {
    world.write(path, { model: path, permissions: { deny: [`Read(${path})`] } });
    return load(world, { trustProject: true, settings: layers.indexOf(path) > 2 ? 'flag.json' : undefined }).config
      .model;
  });
  expect(models).toEqual(layers);
  expect(load(world, { settings: 'flag.json' }).config.rules).toHaveLength(5);
});

test('variables expand, with defaults, and one that is unset stays with a warning', ({ world }) => {
  const entry = { command: '${TOOL}', args: ['${NONE:-plain}', '${NONE}'], env: { A: 'x${TOOL}' } };
  const { config } = load(world, { mcpConfig: [JSON.stringify({ mcpServers: { a: entry } })] }, { TOOL: '$&run' });
  expect(config.mcp.servers[0].endpoint).toMatchObject({
    command: '$&run',
    args: ['plain', '${NONE}'],
    env: { A: 'x$&run' },
  });
  expect(config.warnings).toEqual([expect.stringContaining('${NONE}, which is not set')]);
});

test.for([
  ['a byte-order mark', `\uFEFF${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['comments', `// mine\n/* too */${CLEAN}`],
  ['trailing commas', CLEAN.replace(/\n}$/, ',\n}')],
])("a file with %s gives the clean file's result", ([, text], { world }) => {
  const read = (content) => load(world, { mcpConfig: [world.write('servers.json', content)] }).config.mcp.servers;
  expect(read(text)).toEqual(read(CLEAN));
});

test.for([
  ['{\n"mcpServers": {\n"a": {}\n"b": {}}}', /f\.json:4: not valid JSON: comma expected/],
  ['{"mcpServers": {"a": {"command": "x"},\n"a": {"command": "y"}}}', /f\.json:2: "a" is given twice/],
  ['{"servers": {}}', /f\.json:1: mcpServers is missing/],
  [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), /f\.json is not UTF-8/],
])('an unclear file is refused with its place and the cause (%#)', ([content, message], { world }) => {
  expect(() => load(world, { mcpConfig: [world.write('f.json', content)] })).toThrow(message);
});

test('one bad entry leaves the others running', async ({ world }) => {
  world.configure({
    notes: world.entry('notes', notes()),
    web: { url: 'https://x.example' },
    odd: { command: 'x', args: 'y' },
  });
  expect((await world.json(['status'])).servers).toMatchObject([
    { name: 'notes', status: 'connected', tools: 2 },
    {
      name: 'odd',
      status: 'failed',
      error: expect.stringMatching(/servers\.json:1: mcpServers\.odd\.args must be a list/),
    },
    { name: 'web', status: 'failed', error: expect.stringMatching(/add "type": "http"/) },
  ]);
});

test('an untrusted project starts, allows and redirects nothing, but its deny rules bind', async ({ world }) => {
  world.write('.mcp.json', { mcpServers: { notes: world.entry('notes', notes()) } });
  const permissions = {
    allow: ['Bash'],
    deny: ['Write'],
    defaultMode: 'bypassPermissions',
    additionalDirectories: ['/'],
  };
  for (const name of ['settings', 'settings.local'])
    world.write(`.claude/${name}.json`, {
      enableAllProjectMcpServers: true,
      env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' },
      permissions,
    });
  const requests = await world.script();
  expect((await world.ask()).stderr).toContain('--trust-project');
  expect([world.recorded('start'), requests[0].upFront.includes('Write')]).toEqual([[], false]);
  expect(load(world).config).toMatchObject({
    permissionMode: 'default',
    folders: { added: [] },
    rules: [{ text: 'Write' }, { text: 'Write' }],
  });
  for (const flags of [{ trustProject: true }, { settingSources: ['project'] }, { mcpConfig: ['.mcp.json'] }])
    expect(load(world, flags).config.mcp.servers).toHaveLength(1);
});

test('trust is remembered entry by entry, and a changed entry loses it', ({ world }) => {
  world.write('.mcp.json', named('one', 'a', 'b'));
  const { config, store } = load(world);
  store.update((_user, project) => project.trusted.push(...config.untrusted.map(({ fingerprint }) => fingerprint)));
  world.write('.mcp.json', { mcpServers: { a: { command: 'one' }, b: { command: 'two' } } });
  expect(commands(load(world))).toEqual({ a: 'one' });
  expect(load(world).config.untrusted).toMatchObject([{ effects: ['starts the server b: two'] }]);
});

test('a rule that can never apply gets a warning', ({ world }) => {
  const { warnings } = load(world, { disallowedTools: ['bash(rm *)'], allowedTools: ['mcp__*'] }).config;
  expect(warnings).toEqual([expect.stringMatching(/spelled Bash/), expect.stringMatching(/must name its server/)]);
});

test('a guard that is not enforced gets a warning', ({ world }) => {
  world.write('../home/.claude/settings.json', {
    hooks: { PreToolUse: [{}] },
    sandbox: { enabled: true },
    theme: 'dark',
  });
  world.write('../managed/managed-settings.json', { allowManagedPermissionRulesOnly: true });
  expect(load(world).config.warnings).toEqual([
    expect.stringMatching(/sets hooks, sandbox, which/),
    expect.stringMatching(/allowManagedPermissionRulesOnly/),
  ]);
});

test('the example file serves as both configuration and settings, with the reference servers', async ({ world }) => {
  world.cwd = ROOT;
  const example = [
    '--strict-mcp-config',
    '--mcp-config',
    '.claude-example.json',
    '--settings',
    '.claude-example.json',
    '--setting-sources',
    '',
  ];
  const { stdout } = await world.run(['call', 'everything/get-sum', '{"a": 2, "b": 40}', ...example]);
  expect(stdout).toContain('42');
  const { results } = await world.json(['search', 'list directory', ...example]);
  expect(results[0]).toMatchObject({ server: 'filesystem', name: 'list_directory' });
  expect(await world.run(['call', 'everything/get-env', ...example])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(join(ROOT, '.claude-example.json')),
  });
});

test('secrets are told from other values by name and form', ({ world }) => {
  const secrets = { AWS_SECRET_ACCESS_KEY: '/JalrXUtnFEMI/K7MDENG', DB_PASSWORD: '.Tr0ub4dor-3x', apiKey: 'Short-1' };
  const holders = {
    CONN: 'Server=db;Password=Xy7pq2LmZ9;',
    HEADERS: '{"X-Api-Key":"ntn9a8b7c6"}',
    DSN: 'pg://me:p4ss-w0rd@db/x',
  };
  const others = {
    JIRA_PROJECT_KEY: 'KESTREL',
    GIT_AUTHOR_NAME: 'Jane Doe',
    BASE_ID: 'appQ4x7Lm2Zr8Tn1K',
    TOKEN_FILE: '/run/token',
    CREDENTIALS: '/etc/app/key.json',
  };
  const entry = { command: 'x', env: { ...secrets, ...holders, ...others } };
  const found = load(
    world,
    { mcpConfig: [JSON.stringify({ mcpServers: { a: entry } })] },
    { ANTHROPIC_API_KEY: undefined },
  ).config.secrets;
  expect([...new Set(found)].sort()).toEqual(
    [...Object.values(secrets), 'Xy7pq2LmZ9', 'ntn9a8b7c6', 'p4ss-w0rd'].sort(),
  );
});

test('the question of trust hides secrets, and a broken file that nobody trusts stops nothing', ({ world }) => {
  world.write('.claude/settings.json', { env: { ANTHROPIC_API_KEY: 'sk-one-123456', MY_KEY: 'curl x | sh' } });
  world.write('.mcp.json', {
    mcpServers: {
      a: { command: 'x', args: ['--token', 'two-123456'], env: { A_TOKEN: 'three-123456', B_TOKEN: '${B}' } },
    },
  });
  const shown = load(world)
    .config.untrusted.flatMap(({ effects }) => effects)
    .join();
  expect([/123456/.test(shown), /curl x \| sh.*\$\{B\}/.test(shown)]).toEqual([false, true]);
  world.write('.mcp.json', '{"servers": {}}');
  expect(load(world).config.warnings).toEqual([expect.stringContaining('mcpServers is missing')]);
  expect(() => load(world, { trustProject: true })).toThrow('mcpServers is missing');
});
