// Reads a file that the user wrote, or says why it cannot be read.
import { readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import { LIMITS, megabytes } from '../core/limits.ts';

/** UTF-8 without its byte-order mark. `name` says where the bytes came from. */
export function decode(bytes: Uint8Array, name: string): string {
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
    if (stats.size > LIMITS.fileBytes)
      throw new UsageError(`${path} is larger than the limit of ${megabytes(LIMITS.fileBytes)}.`);
    return decode(readFileSync(path), path);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new UsageError(`Cannot read ${path}: ${code === 'EISDIR' ? 'it is a folder.' : messageOf(error)}`);
  }
}
