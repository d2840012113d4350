// Ranks tools for a query in words: BM25F, then a bonus for tools whose name the query spells out.
import type { Tool } from '../core/tool.ts';
import { type Postings, TermIndex } from './term-index.ts';
import { oneEditFrom, termsOfWord, wordsOf } from './words.ts';

const RERANKED = 50;
const NAME_BONUS = 0.6;
const CORRECTED_WEIGHT = 0.6;
/** Shorter words are one edit from too much. */
const CORRECTABLE = /^[a-z]{4,24}$/i;

export interface Match {
  tool: Tool;
  score: number;
  /** The words of the query that the tool has. */
  words: string[];
}

interface QueryTerm {
  term: string;
  word: string;
  weight: number;
  postings: Postings;
}

export class Ranker {
  readonly #tools: readonly Tool[];
  readonly #index: TermIndex;

  constructor(tools: readonly Tool[]) {
    this.#tools = tools;
    this.#index = new TermIndex(tools);
  }

  /** The best matches, best first. Each has every one of the `required` words. */
  rank(query: string, required: readonly string[] = []): Match[] {
    const terms = this.#read(query);
    const scores = new Float64Array(this.#tools.length);
    for (const { weight, postings } of terms)
      for (const [at, position] of postings.tools.entries())
        scores[position] = (scores[position] ?? 0) + weight * (postings.scores[at] ?? 0);

    const requirements = required.map((word) => this.#requirement(word));
    const candidates = this.#tools
      .map((tool, position) => ({ tool, position, score: scores[position] ?? 0 }))
      .filter(
        ({ tool, position, score }) =>
          (score > 0 || required.length > 0) && requirements.every((has) => has(tool, position)),
      );

    const asked = new Set(terms.map(({ term }) => term));
    return candidates
      .sort((a, b) => b.score - a.score)
      .slice(0, RERANKED)
      .map(({ tool, position, score }) => ({
        tool,
        score: score * (1 + NAME_BONUS * shareOfName(tool, asked)),
        words: [...new Set(terms.filter(({ postings }) => postings.tools.includes(position)).map(({ word }) => word))],
      }))
      .sort((a, b) => b.score - a.score);
  }

  #read(query: string): QueryTerm[] {
    const terms = new Map<string, QueryTerm>();
    for (const word of wordsOf(query)) {
      const own = termsOfWord(word);
      const unknown = own.length === 1 && !own.some((term) => this.#index.postings(term));
      const [found, weight] = unknown ? [this.#correct(word), CORRECTED_WEIGHT] : [own, 1];
      for (const term of found) {
        const postings = this.#index.postings(term);
        // A word given n times weighs the root of n.
        if (postings)
          terms.set(term, { term, word, postings, weight: Math.hypot(terms.get(term)?.weight ?? 0, weight) });
      }
    }
    return [...terms.values()];
  }

  /** The commonest indexed term that is one edit from `word`, if there is one. */
  #correct(word: string): string[] {
    if (!CORRECTABLE.test(word)) return [];
    const frequency = (term: string): number => this.#index.postings(term)?.tools.length ?? 0;
    const known = [...oneEditFrom(word.toLowerCase())].flatMap(termsOfWord).filter(frequency);
    return known.sort((a, b) => frequency(b) - frequency(a)).slice(0, 1);
  }

  #requirement(word: string): (tool: Tool, position: number) => boolean {
    const having = wordsOf(word)
      .flatMap(termsOfWord)
      .map((term) => new Set(this.#index.postings(term)?.tools));
    const lower = word.toLowerCase();
    return (tool, position) =>
      (having.length > 0 && having.every((tools) => tools.has(position))) ||
      tool.fullName.toLowerCase().includes(lower);
  }
}

function shareOfName(tool: Tool, asked: ReadonlySet<string>): number {
  const terms = [...new Set(wordsOf(tool.tool).flatMap(termsOfWord))];
  return terms.filter((term) => asked.has(term)).length / (terms.length || 1);
}
