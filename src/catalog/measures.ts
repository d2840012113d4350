// The usual measures of a ranking, with binary relevance.
import { sum } from '../core/tokens.ts';

const CUT_OFF = 5;

export interface Measures {
  hitAt1: number;
  hitAt5: number;
  recallAt5: number;
  ndcgAt5: number;
  mrr: number;
}

/** `relevant` must not be empty. The reciprocal rank looks at all of `ranked`. */
export function measure(ranked: readonly string[], relevant: ReadonlySet<string>): Measures {
  const places = ranked.flatMap((name, place) => (relevant.has(name) ? [place] : []));
  const early = places.filter((place) => place < CUT_OFF);
  const ideal = Array.from({ length: Math.min(CUT_OFF, relevant.size) }, (_, place) => place);
  const gain = (hits: number[]): number => sum(hits, (place) => 1 / Math.log2(place + 2));
  const [first = Number.POSITIVE_INFINITY] = places;
  return {
    hitAt1: Number(first === 0),
    hitAt5: Number(early.length > 0),
    recallAt5: early.length / relevant.size,
    ndcgAt5: gain(early) / gain(ideal),
    mrr: 1 / (first + 1),
  };
}

export function average(all: readonly Measures[]): Measures {
  const mean = (key: keyof Measures): number => sum(all, (measures) => measures[key]) / all.length;
  return {
    hitAt1: mean('hitAt1'),
    hitAt5: mean('hitAt5'),
    recallAt5: mean('recallAt5'),
    ndcgAt5: mean('ndcgAt5'),
    mrr: mean('mrr'),
  };
}

/** By nearest rank: the least value that `percent` of them do not exceed. */
export function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? 0;
}
