// How ToolSearch finds the deferred built-in tools. They are in no catalog, so only a session's model can find them.
import type { Tool } from '../tool.ts';

const FILLER = /^(a|an|and|as|at|by|for|from|in|its|of|on|the|to|with)$/;

/** By its name, or by two of its keywords that are at least half of the query. "fetch issue" does not load WebFetch. */
export function matchesQuery({ name, deferred }: Tool, query: string): boolean {
  if (!deferred) return false;
  const own = [name.toLowerCase(), ...deferred.keywords.split(' ')];
  const isOwn = (word: string): boolean => own.includes(word) || own.includes(word.replace(/s$/, ''));
  const words = (query.toLowerCase().match(/\+?[\p{L}\d]+/gu) ?? []).filter((word) => !FILLER.test(word));
  if (words.some((word) => word.startsWith('+') && !isOwn(word.slice(1)))) return false;
  const hits = words.map((word) => word.replace('+', '')).filter(isOwn);
  return hits.includes(name.toLowerCase()) || hits.length >= Math.max(2, words.length / 2);
}
