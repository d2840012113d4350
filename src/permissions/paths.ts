// Where a path really leads, and whether a rule's pattern covers it.
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import type { Folders, Rule } from '../core/config.ts';

const MOST_LINKS = 40;

/** `path` with every link followed, also where it, or the target of a link, does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const parent = realPath(dirname(path), links);
    const target = links < MOST_LINKS ? targetOf(path) : undefined;
    if (target === undefined) return join(parent, basename(path));
    // Joining would cancel a ".." against a link before it, which the system does not do.
    return realPath(isAbsolute(target) ? target : parent + sep + target, links + 1);
  }
}

function targetOf(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch {
    return undefined;
  }
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/**
 * Patterns are read as in .gitignore: one without a slash matches at any depth, and a folder covers all in it.
 * `//x` starts at the root, `~/x` at home, `/x` at the rule's own root, and the rest at the working folder.
 */
export function coversPath({ specifier = '', root }: Rule, path: string, { cwd, userHome }: Folders): boolean {
  const [, anchor = '', rest = ''] = /^(\/\/|~\/|\/|\.\/)?(.*?)\/?$/s.exec(specifier) ?? [];
  const start = { '//': resolve(sep), '~/': userHome, '/': root }[anchor] ?? cwd;
  const { base, glob } = splitGlob(anchor === '' && !rest.includes('/') ? `**/${rest}` : rest);
  const folder = resolve(start, base);
  return [folder, realPath(folder)].some((from) => {
    if (!isInside(from, path)) return false;
    const way = relative(from, path).replaceAll(sep, '/');
    if (way === '') return glob === '' || glob === '**';
    return glob === '' || picomatch.isMatch(way, [glob, `${glob}/**`], { dot: true });
  });
}

/** A pattern's fixed folders, and the rest. Parentheses are part of a name, as in app/(admin). */
export function splitGlob(pattern: string): { base: string; glob: string } {
  const parts = pattern.split('/');
  const first = parts.findIndex((part) => /[*?[{]/.test(part));
  if (first < 0) return { base: pattern, glob: '' };
  return {
    base: parts
      .slice(0, first)
      .map((part) => `${part}/`)
      .join(''),
    glob: parts.slice(first).join('/').replace(/[()]/g, '\\$&'),
  };
}
