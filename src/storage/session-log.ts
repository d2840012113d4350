// A session's append-only log. An entry is on disk before anything acts on it, and one process at a time writes.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errorMessage, UsageError } from '../platform/errors.ts';
import { readLinesSync } from '../platform/files.ts';
import { stringifyJson } from '../platform/json.ts';
import { tryLock } from '../platform/lock.ts';
import { writeWholeFile } from '../platform/write.ts';
import {
  type Entry,
  getMedia,
  isEntry,
  type LogEntry,
  type LogRecord,
  type LogStamp,
  type StoredEntry,
} from '../types/log.ts';
import { type CallBlock, getCalls } from '../types/messages.ts';
import { LOG_VERSION, type LogHeader, parseLines, parseLog } from './log-format.ts';

export const LOG_FILE = 'log.jsonl';
const RESULTS_FOLDER = 'results';
const WRITE_OPTIONS = { isPrivate: true, flush: false };

export class SessionLog {
  readonly id: string;
  readonly #folder: string;
  readonly #cwd: string;
  readonly #stored: StoredEntry[] = [];
  #entries: readonly LogEntry[] = [];
  #forkOf: string[] = [];
  #openCalls: readonly CallBlock[] = [];
  /** The format that the file is in. Absent until the log is on disk. */
  #version: number | undefined;
  #unlock: (() => void) | undefined;

  private constructor(folder: string, cwd: string) {
    this.id = basename(folder);
    this.#folder = folder;
    this.#cwd = cwd;
  }

  /** A new log in `projectFolder`. It leaves nothing on disk until it has a prompt. */
  static create(projectFolder: string, cwd: string, id: string = randomUUID()): SessionLog {
    return new SessionLog(join(projectFolder, id), cwd);
  }

  /** The log in `folder`, less a last line that a kill left unfinished. */
  static resume(folder: string, cwd: string): SessionLog {
    const log = new SessionLog(folder, cwd);
    log.#lock();
    try {
      const wholeBytes = log.#read(folder);
      if (wholeBytes < statSync(log.path).size) truncateSync(log.path, wholeBytes);
      return log;
    } catch (error) {
      log.close();
      throw error;
    }
  }

  /** Makes this new log a copy of the one in `folder`, which is only read, and may be in use. */
  forkFrom(folder: string): this {
    this.#read(folder);
    this.#forkOf = [folder, ...this.#forkOf];
    this.#version = undefined;
    return this;
  }

  /** A new log for a subagent. It lies inside this one's folder, so it is never listed as a session. */
  createChild(): SessionLog {
    return SessionLog.create(join(this.#folder, 'subagents'), this.#cwd);
  }

  /** All that was ever written, with what rewinds have left behind. */
  get stored(): readonly StoredEntry[] {
    return this.#stored;
  }

  /** Its own, and those of the sessions that it was forked from. */
  get folders(): [own: string, ...forkOf: string[]] {
    return [this.#folder, ...this.#forkOf];
  }

  /** Where results that are too large for the context are kept. */
  get overflowFolders(): string[] {
    return this.folders.map((folder) => join(folder, RESULTS_FOLDER));
  }

  /** The conversation. A new array after every change. */
  get entries(): readonly LogEntry[] {
    return this.#entries;
  }

  /** The calls of the last reply that have no result yet. */
  get openCalls(): readonly CallBlock[] {
    return this.#openCalls;
  }

  append(given: Entry): LogEntry {
    if (this.#isStray(given)) throw new Error('The log takes a result only for a call that is open.');
    const entry = this.#store(given);
    this.#entries = [...this.#entries, entry];
    this.#trackCalls(entry);
    return entry;
  }

  appendRecord(record: LogRecord): void {
    this.#store(record);
  }

  /** The conversation goes on from before the prompt with this id. */
  rewind(to: string): void {
    this.#store({ type: 'rewind', to });
    this.#findConversation(this.#folder);
  }

  /** Saves `data` beside the log, and returns its path. */
  saveOverflow(name: string, data: string | Buffer): string {
    const path = join(this.#folder, RESULTS_FOLDER, toFileName(name));
    writeWholeFile(path, data, WRITE_OPTIONS);
    return path;
  }

  /** Where `saveOverflow` has put `name`, if it is still there. */
  findOverflow(name: string): string | undefined {
    return this.overflowFolders.map((folder) => join(folder, toFileName(name))).find(existsSync);
  }

  close(): void {
    this.#unlock?.();
  }

  get path(): string {
    return join(this.#folder, LOG_FILE);
  }

  get #header(): LogHeader {
    const forkOf = this.#forkOf.length > 0 ? this.#forkOf : undefined;
    return { type: 'session', version: LOG_VERSION, id: this.id, cwd: this.#cwd, forkOf };
  }

  #store<T extends Entry | LogRecord>(given: T): T & LogStamp {
    const entry = { ...given, id: randomUUID(), time: new Date().toISOString() };
    try {
      if (this.#version !== undefined) this.#extend(entry);
      else if (entry.type === 'user' || this.#forkOf.length > 0) this.#begin(entry);
    } catch (error) {
      throw new Error(`Cannot save the session (TOOLSCOUT_HOME chooses another folder): ${errorMessage(error)}`);
    }
    this.#stored.push(entry);
    return entry;
  }

  /** With a second result for one call, or a result for none, the API would refuse every later request. */
  #isStray(entry: Entry): boolean {
    return entry.type === 'result' && !this.#openCalls.some(({ id }) => id === entry.callId);
  }

  #trackCalls(entry: Entry): void {
    if (entry.type === 'assistant') this.#openCalls = getCalls(entry);
    if (entry.type === 'result') this.#openCalls = this.#openCalls.filter(({ id }) => id !== entry.callId);
  }

  #lock(): void {
    const attempt = tryLock(this.#folder);
    if ('heldBy' in attempt) throw new UsageError(`That session is in use by ${attempt.heldBy}.`);
    this.#unlock = attempt.release;
  }

  /** Gives the length of the file's whole lines. */
  #read(folder: string, undone?: ReadonlySet<string>): number {
    const path = join(folder, LOG_FILE);
    let wholeBytes = 0;
    function* countBytes(lines: Iterable<Buffer>): Generator<Buffer> {
      for (const line of lines) {
        wholeBytes += line.length;
        yield line;
      }
    }
    const { entries, version, forkOf } = parseLog(countBytes(readLinesSync(path)), path, undone);
    this.#stored.length = 0;
    for (const entry of entries) this.#stored.push(entry);
    [this.#version, this.#forkOf] = [version, forkOf];
    this.#findConversation(undone ? undefined : folder);
    return wholeBytes;
  }

  /**
   * Version 1 of the format could hold stray results, which are passed over. Images that a rewound prefix had let go
   * are read again from the log in `folder`.
   */
  #findConversation(folder: string | undefined): void {
    const kept: LogEntry[] = [];
    const undone = new Set<string>();
    this.#openCalls = [];
    for (const entry of this.#stored) {
      const promptAt = entry.type === 'rewind' ? kept.findLastIndex(({ id }) => id === entry.to) : -1;
      if (promptAt >= 0) {
        for (const { id } of kept.splice(promptAt)) undone.add(id);
        this.#openCalls = [];
      } else if (isEntry(entry)) {
        if (!this.#isStray(entry)) kept.push(entry);
        this.#trackCalls(entry);
      }
    }
    this.#entries = kept;
    if (folder && undone.size > 0 && kept.flatMap(getMedia).some(({ data }) => data === '')) this.#read(folder, undone);
  }

  /** Writes the file for the first time, with `entry` at its end. */
  #begin(entry: StoredEntry): void {
    const [source] = this.#forkOf;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    this.#lock();
    try {
      if (source) this.#writeFork(source, entry);
      else writeWholeFile(this.path, toLines([this.#header, ...this.#stored, entry]), WRITE_OPTIONS);
      this.#version = LOG_VERSION;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Copies from the file in `source`, since the entries in memory lack the old images that a rewind may need. */
  #writeFork(source: string, entry: StoredEntry): void {
    const draft = `${this.path}.tmp`;
    try {
      writeWholeFile(draft, toLines([this.#header]), WRITE_OPTIONS);
      for (const copied of readFirstEntries(source, this.#stored.length)) appendFileSync(draft, toLines([copied]));
      appendFileSync(draft, toLines([entry]));
      renameSync(draft, this.path);
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** A full disk must not leave half a line for the next entry to follow. */
  #extend(entry: StoredEntry): void {
    const { size } = statSync(this.path);
    try {
      appendFileSync(this.path, toLines(this.#version === LOG_VERSION ? [entry] : [this.#header, entry]));
      this.#version = LOG_VERSION;
    } catch (error) {
      truncateSync(this.path, size);
      throw error;
    }
  }
}

/** One at a time, since a log may be larger than memory. */
function* readFirstEntries(folder: string, count: number): Generator<StoredEntry> {
  const path = join(folder, LOG_FILE);
  let left = count;
  for (const line of parseLines(readLinesSync(path), path)) {
    if (line.type !== 'session' && left-- > 0) yield line;
    if (left <= 0) return;
  }
}

function toFileName(name: string): string {
  return name.replace(/[^\w.-]/g, '_');
}

function toLines(values: readonly (LogHeader | StoredEntry)[]): string {
  return values.map((value) => `${stringifyJson(value)}\n`).join('');
}
