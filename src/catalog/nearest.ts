// "Did you mean": the names that look most like a mistaken one.
import Fuse from 'fuse.js';
import { highest } from './fusion.ts';

/** Fuse is too slow for thousands of names, so it gets those that have the most pairs of the pattern's letters. */
const SHORTLIST = 200;
/** The time that Fuse takes grows with the pattern, which must fit a machine word. */
const LONGEST_PATTERN = 32;

/** Positions in `names`, which are in lower case. */
export function nearestNames(names: readonly string[], name: string, limit: number): number[] {
  const pattern = name
    .replace(/^mcp__/, '')
    .trim()
    .replace(/\s+/g, '_')
    .slice(-LONGEST_PATTERN)
    .toLowerCase();
  if (!pattern) return [];
  const shared = new Float32Array(names.length);
  for (const pair of new Set(Array.from({ length: pattern.length - 1 }, (_, at) => pattern.slice(at, at + 2))))
    for (let position = 0; position < names.length; position++)
      if (names[position]?.includes(pair)) shared[position] = (shared[position] ?? 0) + 1;

  const shortlist = highest(shared, SHORTLIST, () => true).sort((a, b) => a - b);
  const fuzzy = new Fuse(
    shortlist.map((position) => names[position] ?? ''),
    { threshold: 0.35, ignoreLocation: true },
  );
  return fuzzy.search(pattern, { limit }).flatMap(({ refIndex }) => shortlist[refIndex] ?? []);
}
