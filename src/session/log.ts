// A session's append-only log. An entry is on disk before anything acts on it.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeFileSync } from 'atomically';
import type { Entry } from '../core/entry.ts';
import { messageOf } from '../core/errors.ts';
import { type Header, LOG_VERSION, parseLog } from './format.ts';
import { lock } from './lock.ts';

export const LOG_FILE = 'log.jsonl';

export class SessionLog {
  readonly id: string;
  /** Where results that are too large for the context are kept. */
  readonly overflowFolder: string;
  readonly #folder: string;
  readonly #cwd: string;
  #entries: readonly Entry[] = [];
  /** Set once the log is on disk. */
  #unlock: (() => void) | undefined;

  private constructor(folder: string, cwd: string) {
    this.id = basename(folder);
    this.overflowFolder = join(folder, 'results');
    this.#folder = folder;
    this.#cwd = cwd;
  }

  /** A new log in `projectFolder`. It leaves nothing on disk until it has a prompt. */
  static create(projectFolder: string, cwd: string): SessionLog {
    return new SessionLog(join(projectFolder, randomUUID()), cwd);
  }

  /** The log in `folder`, less a last line that a kill left unfinished. */
  static resume(folder: string, cwd: string): SessionLog {
    const log = new SessionLog(folder, cwd);
    log.#unlock = lock(folder);
    try {
      const bytes = readFileSync(log.#path);
      const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
      log.#entries = parseLog(new TextDecoder().decode(whole).split('\n'), log.#path);
      if (whole.length < bytes.length) truncateSync(log.#path, whole.length);
      return log;
    } catch (error) {
      log.close();
      throw error;
    }
  }

  /** A new array after every append. */
  get entries(): readonly Entry[] {
    return this.#entries;
  }

  append(entry: Entry): void {
    try {
      if (this.#unlock) this.#write(lineOf(entry));
      else if (entry.type === 'user') this.#begin([...this.#entries, entry]);
    } catch (error) {
      throw new Error(`Cannot save the session (TOOLSCOUT_HOME chooses another folder): ${messageOf(error)}`);
    }
    this.#entries = [...this.#entries, entry];
  }

  /** Saves `data` beside the log, and returns its path. */
  saveOverflow(name: string, data: string | Buffer): string {
    const path = join(this.overflowFolder, name.replace(/[^\w.-]/g, '_'));
    mkdirSync(this.overflowFolder, { recursive: true, mode: 0o700 });
    writeFileSync(path, data, { mode: 0o600, fsync: false });
    return path;
  }

  close(): void {
    this.#unlock?.();
  }

  get #path(): string {
    return join(this.#folder, LOG_FILE);
  }

  #begin(entries: readonly Entry[]): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const unlock = lock(this.#folder);
    const header: Header = { type: 'session', version: LOG_VERSION, id: this.id, cwd: this.#cwd };
    try {
      writeFileSync(this.#path, [header, ...entries].map(lineOf).join(''), { mode: 0o600, fsync: false });
      this.#unlock = unlock;
    } catch (error) {
      unlock();
      throw error;
    }
  }

  /** A full disk must not leave half a line for the next entry to follow. */
  #write(line: string): void {
    const { size } = statSync(this.#path);
    try {
      appendFileSync(this.#path, line);
    } catch (error) {
      truncateSync(this.#path, size);
      throw error;
    }
  }
}

function lineOf(value: Header | Entry): string {
  return `${JSON.stringify(value)}\n`;
}
