// Reads tools into numbered terms, field by field: the first half of building the index.
import type { Tool } from '../core/tool.ts';
import { fieldsOf } from './fields.ts';
import { termsOfWord, wordsOf } from './words.ts';

/** Further repeats in a field only make it longer, so stuffing it with a word lowers its score. */
const MOST_REPEATS = 2;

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
  /** Each distinct word is split and stemmed once, which is most of what makes building quick. */
  readonly #words = new Map<string, number[]>();

  read(tool: Tool): void {
    const firstField = this.ends.length;
    for (const text of fieldsOf(tool)) {
      const field = this.ends.length;
      let length = 0;
      for (const word of wordsOf(text))
        for (const id of this.#idsOf(word)) {
          const seen = this.#lastSeen[id] ?? -1;
          const repeats = seen === field ? (this.#repeats[id] ?? 0) + 1 : 1;
          if (seen < firstField) this.having[id] = (this.having[id] ?? 0) + 1;
          if (repeats <= MOST_REPEATS) this.terms.push(id);
          this.#lastSeen[id] = field;
          this.#repeats[id] = repeats;
          length++;
        }
      this.ends.push(this.terms.length);
      this.lengths.push(length);
    }
  }

  #idsOf(word: string): number[] {
    let ids = this.#words.get(word);
    if (!ids) {
      ids = termsOfWord(word).map((term) => this.ids.get(term) ?? this.#add(term));
      this.#words.set(word, ids);
    }
    return ids;
  }

  #add(term: string): number {
    const id = this.ids.size;
    this.ids.set(term, id);
    this.having.push(0);
    this.#lastSeen.push(-1);
    this.#repeats.push(0);
    return id;
  }
}
