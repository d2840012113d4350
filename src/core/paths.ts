import { resolve } from 'node:path';
import type { Folders } from './config.ts';

/** A path as a user or a model writes it, from the working folder or from `~`. */
export function resolvePath(path: string, { cwd, userHome }: Pick<Folders, 'cwd' | 'userHome'>): string {
  return resolve(
    cwd,
    path.replace(/^~(?=$|[/\\])/, () => userHome),
  );
}
