// Joins the ranking by words with the ranking by meaning.
import type { Ranked } from './ranker.ts';

const WORDS_WEIGHT = 0.3;
/** Gibberish is about this near to some tool. Below it, a tool that has no word of the query is no match. */
const LEAST_SIMILARITY = 0.3;

/** Scores by words have no scale of their own, so they count as a share of the best. */
export function fuse(candidates: readonly Ranked[], keepsAll: boolean): Ranked[] {
  const best = Math.max(0, ...candidates.map(({ score }) => score)) || 1;
  return candidates
    .filter(({ score, similarity = 0 }) => keepsAll || score > 0 || similarity >= LEAST_SIMILARITY)
    .map((match) => ({ ...match, score: (WORDS_WEIGHT * match.score) / best + (match.similarity ?? 0) }));
}

/** The positions of the `limit` highest scores among those that `counts`, highest first. Ties keep their order. */
export function highest(scores: Float32Array, limit: number, counts: (position: number) => boolean): number[] {
  const kept: number[] = [];
  let least = Number.NEGATIVE_INFINITY;
  for (let position = 0; position < scores.length; position++) {
    const score = scores[position] ?? 0;
    if (score <= least || !counts(position)) continue;
    kept.splice(kept.findLastIndex((other) => (scores[other] ?? 0) >= score) + 1, 0, position);
    if (kept.length > limit) kept.pop();
    if (kept.length === limit) least = scores[kept[limit - 1] ?? 0] ?? 0;
  }
  return kept;
}
