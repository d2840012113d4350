// Joins the ranking by words with the ranking by meaning.
import { bisect } from './bisect.ts';
import type { Ranked } from './ranker.ts';

const WORDS_WEIGHT = 0.45;
/** Gibberish comes almost this near to some tool. A query with no known word must do better. */
const LEAST_OF_NEAREST = 0.3;
/** For a tool that has no word of the query. */
const LEAST_SIMILARITY = 0.2;
const LEAST_RANGE = 0.15;

/** Neither score has a scale of its own. Words count from 0 to the best, and meaning from the mean to the best. */
export function fuse(candidates: readonly Ranked[], similarities: Float32Array, keepsAll: boolean): Ranked[] {
  const best = Math.max(0, ...candidates.map(({ score }) => score));
  const nearest = Math.max(...candidates.map(({ similarity = 0 }) => similarity));
  if (!keepsAll && best === 0 && nearest < LEAST_OF_NEAREST) return [];
  const mean = similarities.reduce((total, similarity) => total + similarity, 0) / similarities.length;
  // In a catalog of a few tools the mean is close to the best, and slight differences would be blown up.
  const range = Math.max(nearest - mean, LEAST_RANGE);
  return candidates
    .filter(({ score, similarity = 0 }) => keepsAll || score > 0 || similarity >= LEAST_SIMILARITY)
    .map((match) => {
      const meaning = Math.max(0, 1 - (nearest - (match.similarity ?? 0)) / range);
      return { ...match, score: (WORDS_WEIGHT * match.score) / (best || 1) + (1 - WORDS_WEIGHT) * meaning };
    });
}

/** The positions of the `limit` highest scores among those that `counts`, highest first. Ties keep their order. */
export function highest(scores: Float32Array, limit: number, counts: (position: number) => boolean): number[] {
  const kept: number[] = [];
  let least = Number.NEGATIVE_INFINITY;
  for (let position = 0; position < scores.length; position++) {
    const score = scores[position] ?? 0;
    if (score <= least || !counts(position)) continue;
    const place = bisect(kept.length, (at) => (scores[kept[at] ?? 0] ?? 0) >= score);
    kept.splice(place, 0, position);
    if (kept.length > limit) kept.pop();
    if (kept.length === limit) least = scores[kept[limit - 1] ?? 0] ?? 0;
  }
  return kept;
}
