// What files held before Edit and Write changed them, and how to get back there. The bytes lie beside the log, each
// version under its hash. The log says only which version a file had, and when.
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../platform/collections.ts';
import { errorMessage } from '../platform/errors.ts';
import { isInside, realPath } from '../platform/files.ts';
import { LIMITS } from '../platform/limits.ts';
import type { Redactor } from '../platform/redactor.ts';
import { formatBytes } from '../platform/text.ts';
import { writeWholeFile } from '../platform/write.ts';
import { CHECKPOINT_SUFFIX, type Checkpoint, type StoredEntry } from '../types/log.ts';
import type { SessionLog } from './session-log.ts';

/** The hash of a file's bytes, or `null` where there is no file. */
type Version = string | null;

/** A file that the session has changed since some point. */
export interface ChangedFile {
  path: string;
  /** As it was at that point. */
  original: Version;
  current: Version;
  /** It holds work that did not come from Edit or Write, and that a restore would lose. */
  hasOtherChanges: boolean;
  /** The outermost folder that was made for it. */
  madeFolder: string | undefined;
  mode: number | undefined;
  /** Why it can be neither compared nor restored. */
  problem?: string;
}

export class Checkpoints {
  readonly #log: SessionLog;
  readonly #redactor: Redactor;

  constructor(log: SessionLog, redactor: Redactor) {
    this.#log = log;
    this.#redactor = redactor;
  }

  /** Comes before the write, so that no kill leaves a change that cannot be undone. */
  save(file: string, before: Buffer | undefined, after: Buffer): void {
    const path = realPath(file);
    this.#record(path, before ? this.#keep(before) : null, hash(after), findMissingFolder(path));
  }

  /** The files that `entries` changed, and that are not as they were before them. */
  listChanged(entries: readonly StoredEntry[]): ChangedFile[] {
    const checkpoints = entries.filter((entry) => entry.type === 'checkpoint');
    const byFile = groupBy(checkpoints, ({ path, exactPath }) => exactPath ?? path);
    return [...byFile.values()].flatMap((own) => this.#compare(own) ?? []);
  }

  read(version: Version): Buffer | undefined {
    if (version === null) return undefined;
    const path = this.#log.folders.map((folder) => locate(folder, version)).find(existsSync);
    const bytes = path === undefined ? undefined : readFileSync(path);
    if (!bytes || hash(bytes) !== version) throw new Error(`its checkpoint is ${bytes ? 'damaged' : 'gone'}`);
    return bytes;
  }

  /** A restore is a change like any other, so what it replaces is kept too. Gives the path of that copy. */
  restore({ path, original, current, madeFolder, mode, problem }: ChangedFile): string | undefined {
    if (problem) throw new Error(problem);
    const [wanted, found] = [this.read(original), readCurrent(path)];
    const replaced = found ? this.#keep(found) : null;
    if (replaced !== current) throw new Error('it changed just now');
    if (wanted) writeWholeFile(path, wanted);
    else rmSync(path);
    if (wanted && !found && mode !== undefined) chmodSync(path, mode);
    this.#record(path, replaced, original);
    if (!wanted && madeFolder) removeEmptyFolders(dirname(path), madeFolder);
    return replaced === null ? undefined : locate(this.#log.folders[0], replaced);
  }

  #compare(checkpoints: readonly Checkpoint[]): ChangedFile | undefined {
    const [first] = checkpoints;
    if (!first || first.before === checkpoints.at(-1)?.after) return undefined;
    // An edit on top of someone else's change still holds that change.
    const ours = new Set([first.before]);
    for (const { before, after } of checkpoints) if (ours.has(before)) ours.add(after);

    const file = { path: first.path, original: first.before, madeFolder: first.madeFolder, mode: first.mode };
    try {
      const path = this.read(first.exactPath ?? null)?.toString() ?? first.path;
      const bytes = readCurrent(path);
      const current = bytes ? hash(bytes) : null;
      return current === file.original ? undefined : { ...file, path, current, hasOtherChanges: !ours.has(current) };
    } catch (error) {
      return { ...file, current: null, hasOtherChanges: false, problem: errorMessage(error) };
    }
  }

  #record(real: string, before: Version, after: Version, madeFolder?: string): void {
    const path = this.#redactor.text(real);
    const place = path === real ? { path, madeFolder } : { path, exactPath: this.#keep(Buffer.from(real)) };
    const stats = lstatSync(real, { throwIfNoEntry: false });
    this.#log.appendRecord({ type: 'checkpoint', ...place, before, after, mode: stats && stats.mode & 0o777 });
  }

  #keep(bytes: Buffer): string {
    const version = hash(bytes);
    const path = locate(this.#log.folders[0], version);
    if (!existsSync(path)) writeWholeFile(path, bytes, { isPrivate: true });
    return version;
  }
}

/** A link that has taken the place of the file, or of one of its folders, would lead a restore to another file. */
export function readCurrent(path: string): Buffer | undefined {
  if (realPath(path) !== path) throw new Error('its path now leads through a link');
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error('it is no longer a regular file');
  if (stats.size > LIMITS.fileBytes) throw new Error(`it is over the limit of ${formatBytes(LIMITS.fileBytes)}`);
  return readFileSync(path);
}

function locate(sessionFolder: string, version: string): string {
  return join(sessionFolder, 'checkpoints', version + CHECKPOINT_SUFFIX);
}

function hash(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}

function findMissingFolder(path: string): string | undefined {
  const folder = dirname(path);
  return existsSync(folder) ? undefined : (findMissingFolder(folder) ?? folder);
}

function removeEmptyFolders(innermost: string, outermost: string): void {
  for (let folder = innermost; isInside(outermost, folder); folder = dirname(folder)) {
    if (readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}
