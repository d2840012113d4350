// Whether a long session slows down or swells faster than its request.   Usage: turns.ts
import { call } from '../support/api.ts';
import { ADD } from '../support/tools.ts';
import { rounded, usageOf, withServers } from './rig.ts';

const TURNS = 1000;
const STRETCH = 200;

await withServers({}, async (world) => {
  const rows = {};
  let cpuBefore = 0;
  const step =
    (turn) =>
    ({ raw }) => {
      world.api.requests.length = 0;
      if (turn % STRETCH === 0) {
        const { cpuMs, nowMb } = usageOf(run.child.pid);
        if (turn > 0)
          rows[turn] = {
            requestKb: rounded(raw.length / 1000),
            cpuMsPerTurn: (cpuMs - cpuBefore) / STRETCH,
            memoryMb: rounded(nowMb),
          };
        cpuBefore = cpuMs;
      }
      return turn < TURNS ? call(ADD, { text: `Note ${turn}. ${'word '.repeat(60)}` }) : 'Done.';
    };
  await world.script(
    Array.from({ length: TURNS + 1 }, (_, turn) => step(turn)),
    { thinks: false, lenient: true },
  );
  const run = world.start(['-p', 'Go.', '--mcp-config', world.config, '--allowedTools', ADD]);
  const { code, stderr } = await run.ended;
  if (code !== 0) throw new Error(stderr);
  console.table(rows);
});
