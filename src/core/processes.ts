// Child processes that never outlive toolscout. Each leads a group of its own, so that ending it also ends
// whatever it started through wrappers such as sh and npx.

import { type ChildProcessWithoutNullStreams, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import spawn from 'cross-spawn';
import { onExit } from 'signal-exit';
import { waitAtMost } from './waiting.ts';

const WINDOWS = process.platform === 'win32';
const TERMINATE_WAIT_MS = 1000;

export interface Launch {
  command: string;
  args: readonly string[];
  env: Record<string, string>;
  cwd: string;
  /** `command` is a line for the system's shell. */
  shell?: boolean;
}

export interface Ended {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why it never ran. */
  error?: Error;
}

export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** Settles once the whole group is gone and its output has been read. */
  readonly ended: Promise<Ended>;

  constructor({ command, args, env, cwd, shell }: Launch) {
    const options = { env, cwd, shell, detached: !WINDOWS, windowsHide: true };
    const child = spawn(command, [...args], options) as ChildProcessWithoutNullStreams;
    this.process = child;
    child.stdin.on('error', () => {}); // It has ended, which `ended` reports.
    const closed = new Promise((resolve) => child.once('close', resolve));
    this.ended = new Promise<Ended>((resolve) => {
      child.on('error', (error) => resolve({ code: null, signal: null, error }));
      child.once('exit', (code, signal) => resolve({ code, signal }));
    }).then(async (ended) => {
      this.signal('SIGTERM');
      await waitAtMost(closed, TERMINATE_WAIT_MS);
      this.signal('SIGKILL');
      // A process that left the group may still hold these.
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      return ended;
    });
  }

  /** Closes its input, gives it `graceMs` to end by itself, and then insists. */
  async stop(graceMs = 0): Promise<void> {
    this.process.stdin.end();
    await waitAtMost(this.ended, graceMs);
    if (this.#running) this.signal('SIGTERM');
    await waitAtMost(this.ended, TERMINATE_WAIT_MS);
    if (this.#running) this.signal('SIGKILL');
    await this.ended;
  }

  signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    const { pid } = this.process;
    if (pid === undefined) return;
    if (signal === 'SIGKILL') killSession(pid);
    try {
      if (!WINDOWS) process.kill(-pid, signal);
      else if (this.#running) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    } catch {
      // The group is already empty.
    }
  }

  get #running(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }
}

export class Processes {
  readonly #children = new Set<Child>();
  #unhook: (() => void) | undefined;

  start(launch: Launch): Child {
    const child = new Child(launch);
    this.#children.add(child);
    this.#unhook ??= onExit(() => {
      for (const running of this.#children) running.signal('SIGKILL');
    });
    void child.ended.then(() => {
      this.#children.delete(child);
      if (this.#children.size > 0) return;
      this.#unhook?.();
      this.#unhook = undefined;
    });
    return child;
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#children].map((child) => child.stop()));
  }
}

/** Programs such as timeout start a group of their own, but stay in the session. Only Linux's /proc shows that. */
function killSession(leader: number): void {
  for (const pid of process.platform === 'linux' ? readdirSync('/proc').map(Number) : []) {
    try {
      const stat = pid > leader ? readFileSync(`/proc/${pid}/stat`, 'utf8') : '';
      if (stat.slice(stat.lastIndexOf(')')).split(' ')[4] === String(leader)) process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}
