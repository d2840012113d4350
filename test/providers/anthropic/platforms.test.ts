import { expect } from 'vitest';
import { platformModelId } from '../../../src/providers/anthropic/platforms.ts';
import { getModelProfile } from '../../../src/providers/models.ts';
import { call, find } from '../../support/api.ts';
import { GOOGLE_TOKEN } from '../../support/clouds.ts';
import { CLOUD_KEY, usePlatform } from '../../support/platforms.ts';
import { test } from '../../support/test.ts';
import { ADD, notes } from '../../support/tools.ts';
import { KEY } from '../../support/world.ts';

const SEARCH = [find('add a note'), call(ADD, { text: 'milk' }), 'Noted.'];
const ALLOW = ['--allowedTools', 'mcp__notes__*'];

test.for([
  ['bedrock', '/model/global.anthropic.claude-sonnet-5-6/invoke-with-response-stream', 'tool-search-tool-2025-10-19'],
  [
    'vertex',
    '/v1/projects/garden/locations/europe-west1/publishers/anthropic/models/claude-sonnet-5-6:streamRawPredict',
  ],
  ['mantle', '/v1/messages'],
])('native search works on %s, with its own path, beta and credentials', async ([platform, path, beta], { world }) => {
  world.servers({ notes: notes({ entry: { alwaysLoad: false } }) });
  world.env.ENABLE_TOOL_SEARCH = undefined;
  const requests = await usePlatform(platform, world, SEARCH);
  expect((await world.ask(ALLOW)).stdout).toBe('Noted.\n');
  expect(requests[1].found[0]).toBe(ADD);
  expect(world.calls()).toEqual(['notes/add_note']);
  const [{ headers, body, ...first }] = requests;
  expect([first.path, headers['anthropic-beta'], body.anthropic_beta?.[0]]).toEqual([path, beta, beta]);
  const signed = /^AWS4-HMAC-SHA256 Credential=AKIDTEST\/\d+\/eu-west-1\/bedrock/;
  expect(headers.authorization).toMatch(platform === 'vertex' ? `Bearer ${GOOGLE_TOKEN}` : signed);
  expect(JSON.stringify(headers)).not.toContain(KEY);
});

test('Foundry gets portable search, and its own key', async ({ world }) => {
  world.servers({ notes: notes() });
  const steps = [find('add a note'), call('CallTool', { name: ADD, arguments: { text: 'milk' } })];
  const requests = await usePlatform('foundry', world, steps);
  await world.ask([...ALLOW, '--portable'], { env: { ANTHROPIC_FOUNDRY_RESOURCE: 'overridden' } });
  expect(world.calls()).toEqual(['notes/add_note']);
  const { authorization, 'anthropic-beta': beta, 'x-api-key': key } = requests[0].headers;
  expect([key, authorization, beta]).toEqual([CLOUD_KEY, undefined, undefined]);
});

test("the search beta joins the user's own", async ({ world }) => {
  world.servers({ notes: notes() });
  const requests = await usePlatform('anthropic', world, []);
  await world.ask([], { env: { ANTHROPIC_CUSTOM_HEADERS: 'Anthropic-Beta: mine\nX-Team: green' } });
  expect(requests[0].headers['x-team']).toBe('green');
  expect(requests[0].headers['anthropic-beta']).toBe('mine,advanced-tool-use-2025-11-20');
});

test.for([
  ['bedrock', 'opus', 'global.anthropic.claude-opus-5-6'],
  ['bedrock', 'claude-sonnet-4-5', 'global.anthropic.claude-sonnet-4-5-20250929-v1:0'],
  ['bedrock', 'claude-opus-4-6', 'global.anthropic.claude-opus-4-6-v1'],
  ['bedrock', 'eu.anthropic.claude-opus-4-1-20250805-v1:0'],
  ['bedrock', 'arn:aws:bedrock:eu-west-1:1:application-inference-profile/abc'],
  ['mantle', 'haiku', 'anthropic.claude-haiku-5-5'],
  ['vertex', 'claude-haiku-4-5', 'claude-haiku-4-5@20251001'],
  ['vertex', 'claude-opus-4-1-20250805', 'claude-opus-4-1@20250805'],
  ['vertex', 'claude-sonnet-4-5@20250929'],
  ['foundry', 'claude-sonnet-4-5'],
])('on %s, %s has its id there and the same profile', ([platform, name, id = name]) => {
  const profile = getModelProfile(name);
  expect(platformModelId({ platform, aws: { region: 'eu-west-1' } }, profile.id)).toBe(id);
  expect(getModelProfile(id)).toEqual({ ...profile, id });
});
