// What the benchmarks of the whole product share: real catalogs as servers, one task, and a process's use of the machine.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { call, find } from '../support/api.ts';
import { ADD, notes } from '../support/tools.ts';
import { BIN, World } from '../support/world.ts';

const [dataArgument, peerArgument] = process.argv.slice(2);
export const OURS = [process.execPath, BIN];
export const PEER = peerArgument && [resolve(peerArgument)];

function readData(...path) {
  if (!dataArgument) throw new Error('Give the folder of the data. docs/performance.md describes it.');
  return JSON.parse(readFileSync(join(dataArgument, ...path), 'utf8'));
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const rounded = (value) => Number(value.toPrecision(3));
export const tenThousand = () => readData('retrieval', 'scale-10k.catalog.json');

/** The 24 recorded servers. With `timed`, each takes as long to start as the real one did. */
export function realServers(timed = false) {
  const files = readdirSync(join(dataArgument ?? '.', 'servers')).sort();
  return Object.fromEntries(
    files.map((file) => [
      basename(file, '.json'),
      { ...readData('servers', file), ...(timed ? {} : { startupMs: 0 }) },
    ]),
  );
}

/** `amount` real tools, on one server for each start-up time. Past 10,000 they repeat under new names. */
export function spread(amount, startupsMs = [0, 0, 0, 0, 0]) {
  const source = tenThousand();
  const tools = Array.from({ length: amount }, (_, at) => {
    const { name, description, inputSchema } = source[at % source.length];
    return {
      name: `${name.replace(/\W/g, '_').slice(0, 40)}_${at}`,
      description,
      inputSchema: { ...inputSchema, type: 'object' },
    };
  });
  return Object.fromEntries(
    startupsMs.map((startupMs, part) => [
      `part${part}`,
      { startupMs, tools: tools.filter((_, at) => at % startupsMs.length === part) },
    ]),
  );
}

/** Runs `use` in a world that has these servers, and the notebook that the task needs. */
export async function withServers(servers, use) {
  const world = new World();
  world.env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = '1';
  const entryOf = (name, spec) => ({
    command: process.execPath,
    args: [join(import.meta.dirname, 'replay-server.js'), world.write(`../${name}.json`, spec)],
    alwaysLoad: false,
  });
  world.configure(
    Object.fromEntries(
      Object.entries({ ...servers, notes: notes() }).map(([name, spec]) => [name, entryOf(name, spec)]),
    ),
  );
  try {
    return await use(world);
  } finally {
    await world.close();
  }
}

/** Of the process alone, without its servers. This reads Linux's /proc. */
export function usageOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const megabytes = (key) =>
    Number(new RegExp(`${key}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  return { cpuMs: 10 * (Number(user) + Number(system)), peakMb: megabytes('VmHWM'), nowMb: megabytes('VmRSS') };
}

/** One piped run of three searches, a call and an answer. The second search is the one that is timed. */
export async function runTask(world, command, { env, thinkMs = 0 } = {}) {
  const times = [];
  let usage = {};
  const steps = [
    find('notebook add note'),
    find('list open pull requests'),
    find(`select:${ADD}`),
    call(ADD, { text: 'milk' }),
    'Done.',
  ];
  const timed = steps.map((step, at) => async ({ receivedAt }) => {
    if (at === 0) await sleep(thinkMs);
    if (at === steps.length - 1) usage = usageOf(run.child.pid);
    times.push({ receivedAt, answeredAt: performance.now() });
    return step;
  });
  const requests = await world.script(timed, { thinks: false, lenient: true });
  const startedAt = performance.now();
  const run = world.start(['-p', 'Go.', '--mcp-config', world.config, '--allowedTools', ADD], { command, env });
  const { code, stderr } = await run.ended;
  if (code !== 0 || !requests.at(-1).raw.includes('Saved.')) throw new Error(`The task failed: ${stderr}`);
  const { cpuMs, peakMb } = usage;
  return {
    requestBytes: Buffer.byteLength(requests[1].raw),
    searchMs: times[2].receivedAt - times[1].answeredAt,
    cpuMs,
    peakMb,
    wallMs: performance.now() - startedAt,
  };
}

/** Takes the measures in turn, once to warm up and then `runs` times, and gives the medians of each. */
export async function alternate(runs, ...measures) {
  const samples = measures.map(() => []);
  for (let run = 0; run <= runs; run++)
    for (const [at, measure] of measures.entries()) samples[at].push(await measure());
  return samples.map(([, ...kept]) =>
    Object.fromEntries(Object.keys(kept[0]).map((key) => [key, rounded(median(kept.map((sample) => sample[key])))])),
  );
}
