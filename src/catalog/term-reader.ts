// Reads tools into numbered terms, field by field: the first half of building the index.
import type { Tool } from '../core/tool.ts';
import { fieldsOf } from './fields.ts';
import { termsOfWord, wordsOf } from './words.ts';

/** Further repeats in a field only make it longer, so stuffing it with a word lowers its score. */
const MOST_REPEATS = 2;
const NO_TERMS: number[] = [];

export class TermReader {
  readonly ids = new Map<string, number>();
  /** By term: how many tools have it. */
  readonly having: number[] = [];
  /** The terms that count, of every field of every tool, end to end. */
  readonly terms: number[] = [];
  /** By field of each tool: where it ends in `terms`, and its length with all repeats. */
  readonly ends: number[] = [];
  readonly lengths: number[] = [];
  /** By term: the last field that had it, and how often. */
  readonly #lastSeen: number[] = [];
  readonly #repeats: number[] = [];
  /** Each distinct word is split and stemmed once. Most have one term, which is kept without an array around it. */
  readonly words = new Map<string, number | number[]>();

  /** The hottest loop of a start. Iterators would double its time wherever it is not yet optimized. */
  read(tool: Tool): void {
    const { terms, having, ends } = this;
    const lastSeen = this.#lastSeen;
    const repeats = this.#repeats;
    const known = this.words;
    const firstField = ends.length;
    fieldsOf(tool).forEach((text) => {
      const field = ends.length;
      const words = wordsOf(text);
      let length = 0;
      for (let at = 0; at < words.length; at++) {
        const ids = known.get(words[at] as string) ?? this.#learn(words[at] as string);
        const amount = typeof ids === 'number' ? 1 : ids.length;
        length += amount;
        for (let part = 0; part < amount; part++) {
          const id = typeof ids === 'number' ? ids : (ids[part] as number);
          const seen = lastSeen[id] as number;
          const times = seen === field ? (repeats[id] as number) + 1 : 1;
          if (seen < firstField) (having[id] as number)++;
          if (times <= MOST_REPEATS) terms.push(id);
          lastSeen[id] = field;
          repeats[id] = times;
        }
      }
      ends.push(terms.length);
      this.lengths.push(length);
    });
  }

  #learn(word: string): number | number[] {
    const terms = termsOfWord(word);
    const ids =
      terms.length === 1
        ? this.#idOf(terms[0] as string)
        : terms.length === 0
          ? NO_TERMS
          : terms.map((term) => this.#idOf(term));
    this.words.set(word, ids);
    return ids;
  }

  #idOf(term: string): number {
    const known = this.ids.get(term);
    if (known !== undefined) return known;
    this.ids.set(term, this.having.length);
    this.#lastSeen.push(-1);
    this.#repeats.push(0);
    return this.having.push(0) - 1;
  }
}
