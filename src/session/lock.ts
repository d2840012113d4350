// One writer for each log.
import { UsageError } from '../core/errors.ts';
import { tryLock } from '../core/lock.ts';

/** Locks `folder`, and returns the function that unlocks it. */
export function lock(folder: string): () => void {
  const attempt = tryLock(folder);
  if ('heldBy' in attempt) throw new UsageError(`That session is in use by ${attempt.heldBy}.`);
  return attempt.release;
}
