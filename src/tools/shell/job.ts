// A command in the background. Its output goes to a file, redacted and bounded.
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { errorMessage } from '../../platform/errors.ts';
import { LIMITS } from '../../platform/limits.ts';
import type { Child, ExitStatus, Processes } from '../../platform/processes.ts';
import type { Redactor } from '../../platform/redactor.ts';
import type { SessionLog } from '../../storage/session-log.ts';
import type { Config } from '../../types/config.ts';
import { toLaunch } from './launch.ts';
import { LiveOutput } from './output.ts';

const DROPPED = '[Earlier output was dropped.]\n';

interface JobHost {
  config: Config;
  processes: Processes;
  redactor: Redactor;
}

export class Job {
  readonly id = `job-${randomUUID().slice(0, 6)}`;
  readonly command: string;
  readonly outputFile: string;
  readonly output: LiveOutput;
  readonly startedAt = performance.now();
  /** Settles when it is over, with all that it started. */
  readonly ended: Promise<void>;
  /** How it ended, such as "ended with exit code 1". */
  ending: string | undefined;
  /** Whether it was stopped, and did not end by itself. */
  wasStopped = false;
  /** Whether the model has heard of its end. */
  isEndTold = false;
  readonly #child: Child;
  #bytes = 0;
  #stopReason: string | undefined;

  constructor(command: string, folder: string, log: SessionLog, { config, processes, redactor }: JobHost) {
    this.command = redactor.text(command);
    this.output = new LiveOutput(redactor);
    this.outputFile = log.saveOverflow(`${this.id}.txt`, '');
    const launch = toLaunch(`exec 2>&1; ${command}`, folder, config.childEnv);
    const child = processes.start({ ...launch, keepsBackground: true });
    this.#child = child;
    child.process.stdin.end();
    for (const stream of [child.process.stdout, child.process.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => this.#save(this.output.write(text)));
    startWatchdog(child, processes, config.childEnv);
    this.ended = child.ended.then((status) => {
      this.#save(this.output.end());
      this.ending = this.#stopReason ?? describeExit(status);
    });
  }

  /** `reason` completes "It …". */
  async stop(reason: string): Promise<void> {
    if (this.ending) return;
    this.#stopReason ??= reason;
    this.wasStopped = true;
    await this.#child.stop();
    await this.ended;
  }

  /** A file that is full loses its older half. */
  #save(text: string): void {
    try {
      appendFileSync(this.outputFile, text, { mode: 0o600 });
      this.#bytes += Buffer.byteLength(text);
      if (this.#bytes <= LIMITS.jobOutputBytes) return;
      const half = readFileSync(this.outputFile).subarray(-LIMITS.jobOutputBytes / 2);
      const kept = DROPPED + half.subarray(half.indexOf('\n') + 1).toString();
      writeFileSync(this.outputFile, kept);
      this.#bytes = Buffer.byteLength(kept);
    } catch (error) {
      void this.stop(`was stopped, since its output cannot be saved (${errorMessage(error)})`);
    }
  }
}

/** Nothing runs in a toolscout that gets SIGKILL. The watchdog sees its input close, and ends the job's group. */
function startWatchdog({ process: { pid }, ended }: Child, processes: Processes, env: Record<string, string>): void {
  if (pid === undefined) return;
  const watchdog = processes.start(toLaunch(`read -r || kill -KILL -- -${pid}`, '/', env));
  void ended.then(() => watchdog.process.stdin.end('\n'));
}

function describeExit({ code, signal, error }: ExitStatus): string {
  if (error) return `could not start (${error.message})`;
  return signal ? `was ended by ${signal}` : `ended with exit code ${code}`;
}
