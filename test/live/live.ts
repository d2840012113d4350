// `npm run test:live [-- --model ID --context-window N]`: a short check of the user's own endpoint, with their own key.
// It reads the environment and the user's settings, starts none of their servers, and keeps nothing.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadConfig } from '../../src/config/load.ts';
import { errorMessage } from '../../src/platform/errors.ts';
import { printable } from '../../src/platform/text.ts';
import { addUsage, promptTokens } from '../../src/providers/prices.ts';
import { Runtime } from '../../src/runtime/runtime.ts';
import { attach } from '../support/session.ts';
import { many, tool } from '../support/tools.ts';

const CODES = { locker: randomUUID().slice(0, 8), gate: randomUUID().slice(0, 8) };
const FILLER = 'This sentence is filler, and can be ignored. ';

const folder = mkdtempSync(join(tmpdir(), 'toolscout-live-'));
const sessions = [];

class Skipped extends Error {}

function setUp(delivery) {
  const { values } = parseArgs({ options: { model: { type: 'string' }, 'context-window': { type: 'string' } } });
  const contextWindow = Number(values['context-window']) || undefined;
  const telling = Object.entries(CODES).map(([place, code]) =>
    tool(`get_${place}_code`, `Get the code of the ${place}`, {
      does: { result: { content: [{ type: 'text', text: code }] } },
    }),
  );
  const spec = join(folder, 'server.json');
  writeFileSync(
    spec,
    JSON.stringify({ name: 'house', journal: join(folder, 'journal'), tools: [...telling, ...many(20)] }),
  );
  const house = { command: process.execPath, args: [join(import.meta.dirname, '../support/stdio-server.js'), spec] };
  // Portable search is used only where something stands in the way of native search.
  const env = {
    ENABLE_TOOL_SEARCH: 'true',
    ...(delivery === 'portable' && { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' }),
  };
  const flags = {
    model: values.model,
    contextWindow,
    mcpConfig: [JSON.stringify({ mcpServers: { house } })],
    strictMcpConfig: true,
    settings: JSON.stringify({ env }),
    settingSources: ['user'],
    portable: delivery === 'portable',
    tools: [],
    allowedTools: ['mcp__house__*'],
    // Makes the prefix new, and takes it past the least that any Claude model caches if the window has room.
    appendSystemPrompt: `Run ${randomUUID()}. ${FILLER.repeat(Math.min(500, (contextWindow ?? Infinity) / 100))}`,
    maxTurns: 6,
  };
  return loadConfig(flags, { ...process.env, TOOLSCOUT_HOME: folder }, folder);
}

async function expectAnswer(session, text, code) {
  const ending = await session.say(text);
  if (ending.kind !== 'answered') throw new Error(ending.message);
  if (!ending.text.includes(code))
    throw new Error(`The answer lacks the code: ${JSON.stringify(ending.text.slice(0, 200))}`);
}

const fetchCode = (session, place) =>
  expectAnswer(
    session,
    `Use ToolSearch to find the tool for the code of the ${place}. Call it, and tell me the code.`,
    CODES[place],
  );

async function search(delivery) {
  const session = attach(new Runtime(setUp(delivery)));
  sessions.push(session);
  session.runtime.pool.start();
  await session.runtime.pool.settle();
  const { decision } = session.status;
  if (decision.delivery !== delivery) throw new Skipped(decision.reason);
  await fetchCode(session, 'locker');
  if (!session.entries.some(({ loaded }) => loaded?.length > 0)) throw new Error('The model did not search.');
  return session;
}

function expectCacheHit(session) {
  const [first, ...later] = session.entries.filter(({ type }) => type === 'assistant').map(({ usage }) => usage);
  const missed = later.find(({ cacheRead }) => cacheRead < promptTokens(first) / 2);
  if (missed)
    throw new Error(`After the search, ${missed.cacheRead} of ${promptTokens(missed)} tokens came from the cache.`);
}

async function compaction(session) {
  const { message: problem } = await session.command('/compact Keep the code of the locker.');
  if (problem) throw new Error(problem);
  await expectAnswer(session, 'What was the code of the locker?', CODES.locker);
  await fetchCode(session, 'gate');
}

async function check(name, work) {
  try {
    const result = await work();
    console.log(`ok    ${name}`);
    return result;
  } catch (error) {
    if (!(error instanceof Skipped)) process.exitCode = 1;
    console.log(`${error instanceof Skipped ? 'skip' : 'FAIL'}  ${name}: ${printable(errorMessage(error))}`);
  }
}

try {
  const unusable = new Runtime(setUp('native')).model.problem;
  if (unusable) throw new Error(unusable);
  const native = await check('native search', () => search('native'));
  const portable = await check('portable search', () => search('portable'));
  const after = (work) => () =>
    (native ?? portable) ? work(native ?? portable) : Promise.reject(new Skipped('no search worked'));
  await check('cache hit', after(expectCacheHit));
  await check('compaction', after(compaction));
  const used = addUsage(sessions.flatMap(({ entries }) => entries.flatMap(({ usage }) => usage ?? [])));
  console.log(`Tokens: ${promptTokens(used)} in (${used.cacheRead} from the cache), ${used.output} out.`);
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 2;
} finally {
  await Promise.all(sessions.map((session) => session.close().then(() => session.runtime.close())));
  rmSync(folder, { recursive: true, force: true });
}
