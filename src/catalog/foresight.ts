// Which tools a prompt so clearly needs that they are worth loading before the model asks.
import type { Tool } from '../core/tool.ts';
import type { Ranked } from './ranker.ts';
import { DEFAULT_RESULTS } from './search.ts';
import { isUnspaced } from './words.ts';

const LEAST_OF_BEST = 0.6;
/** One shared word is chance. */
const FEWEST_WORDS = 2;
/** Any one of these makes a match confident. */
const ENOUGH = { evidence: 2.5, queryShare: 0.7, nameShare: 0.8, similarity: 0.4 } as const;

export function confidentAmong(ranked: readonly Ranked[]): Tool[] {
  const best = ranked[0]?.score ?? 0;
  return ranked
    .slice(0, DEFAULT_RESULTS)
    .filter((match) => match.score >= LEAST_OF_BEST * best && isConfident(match))
    .map(({ tool }) => tool);
}

function isConfident({ words, evidence, queryShare, nameShare, similarity = 0 }: Ranked): boolean {
  const byWords = evidence >= ENOUGH.evidence || queryShare >= ENOUGH.queryShare || nameShare >= ENOUGH.nameShare;
  // A script without spaces has a whole phrase in one word.
  const hasWords = words.length >= FEWEST_WORDS || words.some(isUnspaced);
  return (byWords && hasWords) || similarity >= ENOUGH.similarity;
}
