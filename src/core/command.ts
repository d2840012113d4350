// Runs a program to its end, within a time and an amount of output.
import { LIMITS, megabytes } from './limits.ts';
import type { Launch, Processes } from './processes.ts';
import { waitAtMost } from './waiting.ts';

export interface Finished {
  stdout: string;
  stderr: string;
  /** Both streams, in the order in which they arrived. */
  output: string;
  code: number | null;
  /** Why it was stopped, if it did not end by itself. */
  stopped: string | undefined;
}

export async function runCommand(
  processes: Processes,
  launch: Launch,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Finished> {
  const child = processes.start(launch);
  const finished: Finished = { stdout: '', stderr: '', output: '', code: null, stopped: undefined };
  const stop = (reason: string): Promise<void> => {
    finished.stopped ??= reason;
    return child.stop();
  };
  child.process.stdin.end();
  for (const stream of [child.process.stdout, child.process.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => {
      if (finished.output.length > LIMITS.commandOutputBytes) return;
      finished.output += text;
      finished[stream === child.process.stdout ? 'stdout' : 'stderr'] += text;
      if (finished.output.length > LIMITS.commandOutputBytes)
        void stop(`it printed over ${megabytes(LIMITS.commandOutputBytes)}`);
    });

  await waitAtMost(child.ended, timeoutMs, signal);
  if (!(await Promise.race([child.ended, undefined])))
    await stop(signal.aborted ? 'it was interrupted' : `it timed out after ${timeoutMs / 1000} s`);
  const { code, signal: killer, error } = await child.ended;
  if (error) throw new Error(`Cannot run ${launch.command}: ${error.message}`);
  return { ...finished, code, stopped: finished.stopped ?? (killer ? `it got ${killer}` : undefined) };
}
