// The inverted index: for each term, the tools that have it and their BM25F scores for it.
import { sum } from '../core/tokens.ts';
import type { Tool } from '../core/tool.ts';
import { FIELDS, fieldsOf } from './fields.ts';
import { termsOfWord, wordsOf } from './words.ts';

const K1 = 1.2;

export interface Postings {
  /** Positions in the list of tools, ascending. */
  readonly tools: number[];
  readonly scores: number[];
}

export class TermIndex {
  readonly #terms = new Map<string, Postings>();
  /** Each distinct word is split and stemmed once, which is most of what makes building quick. */
  readonly #words = new Map<string, Postings[]>();

  constructor(tools: readonly Tool[]) {
    const documents = tools.map((tool) => fieldsOf(tool).map((text) => this.#analyse(text)));
    const averages = FIELDS.map((_, field) => sum(documents, (fields) => fields[field]?.length ?? 0) / tools.length);

    for (const [position, fields] of documents.entries())
      for (const [field, { weight, b }] of FIELDS.entries()) {
        const terms = fields[field] ?? [];
        const frequency = weight / (1 - b + (b * terms.length) / (averages[field] || 1));
        for (const { tools: having, scores } of terms) {
          const last = having.length - 1;
          if (having[last] === position) scores[last] = (scores[last] ?? 0) + frequency;
          else scores[having.push(position) - 1] = frequency;
        }
      }

    for (const { scores } of this.#terms.values()) {
      const rarity = Math.log(1 + (tools.length - scores.length + 0.5) / (scores.length + 0.5));
      for (const [at, frequency] of scores.entries()) scores[at] = (rarity * frequency * (K1 + 1)) / (frequency + K1);
    }
  }

  postings(term: string): Postings | undefined {
    return this.#terms.get(term);
  }

  #analyse(text: string): Postings[] {
    const found: Postings[] = [];
    for (const word of wordsOf(text)) {
      let terms = this.#words.get(word);
      if (!terms) {
        terms = termsOfWord(word).map((term) => this.#ensure(term));
        this.#words.set(word, terms);
      }
      for (const postings of terms) found.push(postings);
    }
    return found;
  }

  #ensure(term: string): Postings {
    const postings = this.#terms.get(term) ?? { tools: [], scores: [] };
    this.#terms.set(term, postings);
    return postings;
  }
}
