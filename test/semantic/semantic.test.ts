import { once } from 'node:events';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { find } from '../support/api.ts';
import { catalogFile } from '../support/catalog.ts';
import { filesIn, listen } from '../support/loopback.ts';
import { test } from '../support/test.ts';
import { many, tool } from '../support/tools.ts';
import { fetched, giveModel, giveRuntime } from './fixtures.ts';

const TOOLS = [
  tool('get_forecast', 'The weather forecast for a city'),
  tool('book_table', 'Reserve a table at a restaurant'),
  tool('transfer_funds', 'Move money between bank accounts'),
  tool('play_track', 'Play a song from the music library'),
];
const SERVERS = { home: { tools: TOOLS }, plant: { tools: many(10) } };
/** It has no word of any tool. */
const RAIN = 'will it rain tomorrow';

async function search(world, query, args = ['--semantic'], servers = SERVERS) {
  const { results } = await world.json(['search', query, ...args, ...catalogFile(world, servers)]);
  return results.map(({ name }) => name);
}

const cacheOf = (world) => filesIn(join(world.state, 'vectors'))[0];

/** A stand-in for the hub that serves the real model, once `gate` has settled. */
async function serveModel(world, gate) {
  const asked = [];
  const { origin } = await listen(world, async (req, res) => {
    asked.push(req.url);
    await gate;
    res.end(readFileSync(fetched(join('model', req.url.split('/resolve/main/')[1]))));
  });
  giveRuntime(world);
  world.env.HF_ENDPOINT = origin;
  return asked;
}

test('meaning finds what words cannot, and nonsense still finds nothing', async ({ world }) => {
  giveModel(world);
  expect(await search(world, RAIN, [])).toEqual([]);
  expect((await search(world, RAIN))[0]).toBe('get_forecast');
  expect(await search(world, 'xyzzy plugh')).toEqual([]);
});

test('each sentence of a query finds its own tool', async ({ world }) => {
  giveModel(world);
  const found = await search(world, 'I want to hear some jazz. Find us somewhere to have dinner tonight.');
  expect(found.slice(0, 2).sort()).toEqual(['book_table', 'play_track']);
});

test('eval scores with it', async ({ world }) => {
  giveModel(world);
  const file = world.write('q.jsonl', { query: RAIN, relevant: ['home/get_forecast'] });
  const { summary } = await world.json(['eval', file, '--semantic', ...catalogFile(world, SERVERS)]);
  expect(summary.hitAt1).toBe(1);
});

test('vectors are made again only for new text, or when their file is damaged', async ({ world }) => {
  giveModel(world);
  await search(world, RAIN);
  const [path, { ino, size }] = [cacheOf(world), statSync(cacheOf(world))];
  await search(world, RAIN);
  expect(statSync(path).ino).toBe(ino);

  const changed = { ...SERVERS, home: { tools: [...TOOLS, tool('call_cab', 'Order a taxi')] } };
  expect((await search(world, 'I need a ride', undefined, changed))[0]).toBe('call_cab');
  expect(statSync(path).size - size).toBe(16 + 384 * 4);

  writeFileSync(path, readFileSync(path).fill(0, 500));
  expect((await search(world, RAIN))[0]).toBe('get_forecast');
  expect(statSync(path).size).toBe(size);
});

test('the model is downloaded by name, once', async ({ world }) => {
  const asked = await serveModel(world);
  const { stdout, stderr } = await world.run(['search', RAIN, '--semantic', ...catalogFile(world, SERVERS)]);
  expect(stderr).toMatch(/Downloading Xenova\/all-MiniLM-L6-v2 █+ 100%/);
  expect(stdout).toContain('get_forecast');
  expect((await search(world, RAIN))[0]).toBe('get_forecast');
  expect(asked).toHaveLength(3);
});

test('until the vectors are ready the model gets a lexical search that says so', async ({ world }) => {
  const gate = new AbortController();
  await serveModel(world, once(gate.signal, 'abort'));
  world.servers(SERVERS);
  const requests = await world.script([
    find('weather forecast'),
    async () => {
      gate.abort();
      await expect.poll(() => cacheOf(world)).toMatch(/\.bin$/);
      return find(RAIN);
    },
  ]);
  await world.ask(['--semantic']);
  expect(requests[1].found[0]).toBe('mcp__home__get_forecast');
  expect(requests[1].last).toContain('not ready yet, so this search is lexical');
  expect(requests[2].found[0]).toBe('mcp__home__get_forecast');
  expect(requests[2].last).not.toContain('lexical');
});

test('a download that is no model is reported, and not kept', async ({ world }) => {
  giveRuntime(world);
  const { origin } = await listen(world, (_req, res) => res.end('<html>Sign in to this network</html>'));
  const run = await world.run(['search', RAIN, '--semantic', ...catalogFile(world, SERVERS)], {
    env: { HF_ENDPOINT: origin },
  });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot use the model Xenova/') });
  expect(existsSync(join(world.state, 'models/Xenova/all-MiniLM-L6-v2'))).toBe(false);
});

test("a folder of the user's that lacks a file is named, and left alone", async ({ world }) => {
  giveRuntime(world);
  world.write('mine/model.onnx', 'weights');
  const env = { TOOLSCOUT_EMBEDDING_DIR: 'mine' };
  const run = await world.run(['search', RAIN, '--semantic', ...catalogFile(world, SERVERS)], { env });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining(`${world.cwd}/mine has no tokenizer.json`) });
  expect(world.read('mine/model.onnx')).toBe('weights');
});

test('an interrupted run keeps the vectors that it has made', async ({ world }) => {
  giveModel(world);
  const run = world.start(['search', RAIN, '--semantic', ...catalogFile(world, { plant: { tools: many(20_000) } })]);
  await expect.poll(() => run.stderr).toContain('Embedding 20,000 tools');
  run.child.kill('SIGINT');
  expect((await run.ended).code).toBe(130);
  await expect.poll(() => statSync(cacheOf(world)).size).toBeGreaterThan(10_000);
});
