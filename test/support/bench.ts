// The servers of a world, run inside the test's own process.
import { loadConfig } from '../../src/config/load.ts';
import { textOf } from '../../src/core/tool.ts';
import { Workbench } from '../../src/sdk/workbench.ts';

export const NEVER = new AbortController().signal;

/** Starts the world's servers. `state(name)` is what is known of one, and `run` calls a tool as the user would. */
export function startBench(world, { env, elicit, flags } = {}) {
  const setup = loadConfig({ mcpConfig: [world.config], ...flags }, { ...world.env, ...env }, world.cwd);
  const bench = new Workbench(setup, elicit);
  world.atEnd(() => bench.close());
  bench.pool.start();
  const state = (name) => bench.pool.catalog.server(name);
  return {
    bench,
    state,
    tools: (name) => state(name).tools.map(({ tool }) => tool),
    /** The server's state once its attempt to connect is over. */
    connect: (name) =>
      bench.pool
        .server(name)
        .connect()
        .then(() => state(name)),
    async run(name, input = {}, context = {}) {
      const { parts, isError } = await bench.call({ name, input }, { signal: NEVER, onProgress: () => {}, ...context });
      return { text: bench.scrubber.text(textOf(parts)), isError };
    },
  };
}
