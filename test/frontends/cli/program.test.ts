import { expect } from 'vitest';
import { test } from '../../support/test.ts';

test.for([
  [['--modle', 'x'], {}, 2, /Did you mean --model\?/],
  [['statsu'], {}, 2, /Did you mean status\?/],
  [['mcp', 'lst'], {}, 2, /Did you mean list\?/],
  [['-p', 'x', '--max-turns', 'many'], {}, 2, /whole number, 1 or more/],
  [['-p', 'x', '--effort', 'huge'], {}, 2, /low, medium, high/],
  [['-p', 'x', '--settings', 'none.json'], {}, 2, /no file .*none\.json/],
  [['-p'], {}, 2, /no prompt/],
  [['-p'], { input: Buffer.alloc(11 * 2 ** 20, 'x') }, 2, /limit of 10 MB/],
  [['-p', 'x'], { env: { ANTHROPIC_API_KEY: undefined } }, 2, /Set ANTHROPIC_API_KEY/],
  [['-p', 'x'], { env: { CLAUDE_CODE_MAX_RETRIES: '0' } }, 1, /Cannot reach .*Check ANTHROPIC_BASE_URL/],
  [['call', 'x', '{a}'], {}, 2, /The arguments:1: not valid JSON/],
  [['tools', '--catalog', '../servers.json'], {}, 2, /must be a list of tools/],
])('%j gets one plain message (%#)', async ([args, options, code, message], { world }) => {
  const run = await world.run(args, options);
  expect(run).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
  expect(run.stderr).not.toMatch(/\n\s+at /);
});

test("a prompt may be a command's name", async ({ world }) => {
  const requests = await world.script();
  await world.run(['-p', 'status']);
  expect(requests[0].texts.at(-1)).toBe('status');
});
