// Paths and files: where a path really leads, and the text of a file that the user wrote.

import { closeSync, existsSync, openSync, readlinkSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Folders } from '../types/config.ts';
import { errorCode, errorMessage, UsageError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { formatBytes } from './text.ts';

const MAX_LINKS = 40;
const CHUNK_BYTES = 256 * 1024;

/** UTF-8 without its byte-order mark. `name` says where the bytes came from. */
export function decodeUtf8(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** The text of the file, or `undefined` if there is none. */
export function readTextFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    // Only the user may name a pipe, as in <(…). One that is merely found would be waited on for ever.
    if (!stats.isFile() && !stats.isDirectory() && !/^\/(dev|proc)\//.test(path))
      throw new UsageError(`${path} is not a regular file.`);
    const bytes = stats.size > LIMITS.fileBytes ? undefined : readAtMost(path, LIMITS.fileBytes);
    if (!bytes) throw new UsageError(`${path} is larger than the limit of ${formatBytes(LIMITS.fileBytes)}.`);
    return decodeUtf8(bytes, path);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new UsageError(`Cannot read ${path}: ${code === 'EISDIR' ? 'it is a folder.' : errorMessage(error)}`);
  }
}

/** The file's bytes, unless there are more than `limit`. A pipe has no size to ask for, and may never end. */
function readAtMost(path: string, limit: number): Buffer | undefined {
  const file = openSync(path, 'r');
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const pieces: Buffer[] = [];
    for (let total = 0; total <= limit; ) {
      const length = readSync(file, chunk);
      if (length === 0) return Buffer.concat(pieces);
      pieces.push(Buffer.from(chunk.subarray(0, length)));
      total += length;
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}

/** A path as a user or a model writes it, from the working folder or from `~`. */
export function resolvePath(path: string, { cwd, userHome }: Pick<Folders, 'cwd' | 'userHome'>): string {
  return resolve(
    cwd,
    path.replace(/^~(?=$|[/\\])/, () => userHome),
  );
}

/** `path` for the screen, with `~` for the home folder. */
export function abbreviateHome(path: string, { userHome }: Pick<Folders, 'userHome'>): string {
  return isInside(userHome, path) ? join('~', relative(userHome, path)) : path;
}

/** `path` with every link followed, also where it, or the target of a link, does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const parent = realPath(dirname(path), links);
    const target = links < MAX_LINKS ? readLink(path) : undefined;
    if (target === undefined) return join(parent, basename(path));
    // Joining would cancel a ".." against a link before it, which the system does not do.
    return realPath(isAbsolute(target) ? target : parent + sep + target, links + 1);
  }
}

function readLink(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Each line of a file of any size, with its line end. A last line that has none is left out. */
export function* readLinesSync(path: string): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    const pieces: Buffer[] = [];
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      let rest = chunk.subarray(0, readSync(file, chunk));
      if (rest.length === 0) return;
      for (let end = rest.indexOf('\n') + 1; end > 0; end = rest.indexOf('\n') + 1) {
        yield Buffer.concat([...pieces.splice(0), rest.subarray(0, end)]);
        rest = rest.subarray(end);
      }
      pieces.push(rest);
    }
  } finally {
    closeSync(file);
  }
}
