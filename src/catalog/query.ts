// What the words of a query may mean in one catalog: themselves, their synonyms, or what was mistyped.
import type { TermIndex } from './term-index.ts';
import { THESAURUS } from './thesaurus.ts';
import { isUnspaced, oneEditFrom, termsOfWord, wordsOf } from './words.ts';

/** What a reading counts for, against the word as it was typed. */
export const TRUST = { typed: 1, same: 0.9, loose: 0.8, corrected: 0.6, completed: 0.5 } as const;
/** Shorter words are one edit from too much. */
const CORRECTABLE = /^[a-z]{4,24}$/;
/** Guessing is the slow part, and a text with more strange words than this does not hang on one of them. */
const MOST_GUESSES = 4;
const MOST_COMPLETIONS = 3;
const MOST_PAIRS = 20;

export interface Reading {
  term: string;
  trust: number;
}

/** One thing that the query asks for. A tool is credited with the best of its readings. */
export interface Ask {
  word: string;
  weight: number;
  /** The first is the word as it was typed, whether or not any tool has it. */
  readings: Reading[];
}

export function readQuery(query: string, index: TermIndex): Ask[] {
  const asks = new Map<string, Ask>();
  let guesses = 0;
  for (const word of wordsOf(query)) {
    const own = termsOfWord(word);
    for (const term of own.flatMap((one) => [one, ...(THESAURUS.shortForms.get(one) ?? [])])) {
      const earlier = asks.get(term);
      if (earlier) {
        // A word given n times weighs the root of n.
        earlier.weight = Math.hypot(earlier.weight, 1);
        continue;
      }
      const others = [
        ...trusted(THESAURUS.same.get(term), TRUST.same),
        ...trusted(THESAURUS.loose.get(term), TRUST.loose),
        ...trusted(commonest(index.completions(term), index, MOST_COMPLETIONS), TRUST.completed),
      ].filter((reading) => index.count(reading.term) > 0);
      const isStrange = own.length === 1 && index.count(term) === 0 && !THESAURUS.loose.has(term);
      const guessed = isStrange && guesses++ < MOST_GUESSES ? guess(word.toLowerCase(), index) : [];
      const readings = [{ term, trust: TRUST.typed }, ...others, ...trusted(guessed, TRUST.corrected)];
      asks.set(term, { word, weight: 1, readings });
    }
  }
  return [...asks.values()];
}

/** What a word that no tool has may have been meant for. */
function guess(word: string, index: TermIndex): string[] {
  // Such scripts are indexed in pairs of characters, and one character can be a word.
  if (word.length === 1 && isUnspaced(word))
    return commonest(
      index.terms().filter((term) => term.includes(word)),
      index,
      MOST_PAIRS,
    );
  if (!CORRECTABLE.test(word)) return [];
  // In a short word, another first letter makes another word far more often than it mends a slip.
  const slips = [...oneEditFrom(word)].filter((slip) => word.length > 5 || slip[0] === word[0]);
  return commonest(slips.flatMap(termsOfWord), index, 1);
}

function commonest(terms: readonly string[], index: TermIndex, limit: number): string[] {
  return terms
    .filter((term) => index.count(term) > 0)
    .sort((a, b) => index.count(b) - index.count(a))
    .slice(0, limit);
}

function trusted(terms: readonly string[] | undefined, trust: number): Reading[] {
  return (terms ?? []).map((term) => ({ term, trust }));
}
