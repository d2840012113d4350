// The time from a key to its echo: in an empty chat, while 10,000 tools connect, and with 500 messages behind.
// Usage: echo.ts DATA
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '../support/api.ts';
import { chat } from '../support/terminal.ts';
import { ADD } from '../support/tools.ts';
import { median, rounded, spread, withServers } from './rig.ts';

const ROUNDS = 7;
const BETWEEN_KEYS_MS = 50;

/** Types until `isOver`, and gives the time of each echo. */
async function type(world, args, isOver) {
  const screen = await chat(world, args, { columns: 120 });
  const times = [];
  for (let typed = 'q'; !isOver(screen, times); typed += 'q') {
    const [sentAt, from] = [performance.now(), screen.raw.length];
    await new Promise((resolve) => {
      const listener = screen.pty.onData(() => screen.raw.includes(typed, from) && resolve(listener.dispose()));
      screen.pty.write('q');
    });
    times.push(performance.now() - sentAt);
    await sleep(BETWEEN_KEYS_MS);
  }
  await screen.close();
  return times;
}

const samples = { empty: [], '10,000 tools connecting': [], '500 messages behind': [] };
const large = spread(10_000);
await withServers({}, async (quiet) => {
  await quiet.script(Array(250).fill(['I will **save** that note.', call(ADD, { text: 'milk' })]), {
    thinks: false,
    lenient: true,
  });
  await quiet.ask(['--allowedTools', ADD]);
  quiet.configure({});
  await withServers(large, async (busy) => {
    for (let round = 0; round < ROUNDS; round++) {
      // A chat's first keys are slower than later ones, so each of the three gets equally many.
      const connecting = await type(busy, [], (screen) => screen.raw.includes('6/6 servers'));
      const asMany = (_screen, times) => times.length === connecting.length;
      samples['10,000 tools connecting'].push(...connecting);
      samples.empty.push(...(await type(quiet, [], asMany)));
      samples['500 messages behind'].push(...(await type(quiet, ['--continue'], asMany)));
    }
  });
});

const figures = (times) => ({
  keys: times.length,
  medianMs: rounded(median(times)),
  p95Ms: rounded(times.toSorted((a, b) => a - b)[Math.floor(0.95 * times.length)]),
  ratio: rounded(median(times) / median(samples.empty)),
});
console.table(Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, figures(times)])));
