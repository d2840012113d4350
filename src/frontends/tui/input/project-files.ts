// The working folder's files, for completion after @. They are listed on first use, without what git ignores.
import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { MB } from '../../../platform/limits.ts';
import type { Folders } from '../../../types/config.ts';

const FRESH_MS = 10_000;
const LISTING = { timeout: 5000, maxBuffer: 8 * MB };

export class ProjectFiles {
  readonly #folders: Folders;
  readonly #onListed: () => void;
  #paths: readonly string[] = [];
  #listedAt = Number.NEGATIVE_INFINITY;

  constructor(folders: Folders, onListed: () => void) {
    this.#folders = folders;
    this.#onListed = onListed;
  }

  /** As last listed. */
  get paths(): readonly string[] {
    if (performance.now() - this.#listedAt > FRESH_MS) void this.#list().catch(() => {});
    return this.#paths;
  }

  /** A listing that passes its limits is used as far as it got. */
  async #list(): Promise<void> {
    this.#listedAt = performance.now();
    const { rgPath } = await import('@vscode/ripgrep');
    const { cwd, userHome } = this.#folders;
    const args = ['--no-config', '--files', '--null', '--hidden', '--glob=!.git'];
    execFile(rgPath, args, { ...LISTING, cwd, env: { HOME: userHome } }, (_error, listing) => {
      this.#paths = listing.split('\0').slice(0, -1);
      this.#onListed();
    });
  }
}

/** The paths that have the letters of `typed` in their order: whole in the name first, then whole in the path. */
export function matchPaths(typed: string, paths: readonly string[]): string[] {
  const wanted = typed.toLowerCase();
  const ranked = paths.flatMap((path) => {
    const lower = path.toLowerCase();
    if (!hasInOrder(lower, wanted)) return [];
    const name = basename(lower);
    const rank = [
      name.startsWith(wanted),
      name.includes(wanted),
      lower.includes(wanted),
      hasInOrder(name, wanted),
      true,
    ];
    return [{ path, rank: rank.indexOf(true) }];
  });
  return ranked.sort((a, b) => a.rank - b.rank || a.path.length - b.path.length).map(({ path }) => path);
}

function hasInOrder(text: string, letters: string): boolean {
  let from = 0;
  for (const letter of letters) {
    from = text.indexOf(letter, from) + 1;
    if (from === 0) return false;
  }
  return true;
}
