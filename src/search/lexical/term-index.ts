// The inverted index: for each term, the tools that have it, in which fields, and how strongly by BM25F.

import { splitWords, wordToTerms } from '../../catalog/words.ts';
import { bisect } from '../../platform/collections.ts';
import { truncate } from '../../platform/text.ts';
import type { CatalogTool } from '../../types/tools.ts';
import { type CountedTerms, countTerms, FIELDS, type NumberedLists, readTerms } from './term-reader.ts';

/** Fewer letters begin too many words. */
const MIN_PREFIX_LENGTH = 4;

/** The bits of the name, the description and the server: the fields that say what a tool is for. */
export const MAIN_FIELDS = 0b111;

const MAX_OPENING_LENGTH = 300;

export interface Postings {
  /** Positions in the list of tools, ascending. */
  readonly tools: Uint32Array;
  /** Weighted frequencies, before saturation. */
  readonly frequencies: Float32Array;
  /** A bit for each of `FIELDS`. */
  readonly fields: Uint8Array;
}

export class TermIndex {
  readonly #wordIds: ReadonlyMap<string, number>;
  /** Those of each word. */
  readonly #terms: NumberedLists;
  /** Where each term's postings begin in `#all`. */
  readonly #starts: Uint32Array;
  readonly #all: Postings;
  readonly toolCount: number;
  readonly #byBeginning = new Map<string, string[]>();

  private constructor(words: NumberedLists, terms: NumberedLists, toolCount: number) {
    const counted = countTerms(words, terms);
    const starts = new Uint32Array(terms.texts.length + 1);
    for (let id = 0; id < terms.texts.length; id++) starts[id + 1] = (starts[id] ?? 0) + (counted.having[id] ?? 0);
    this.#wordIds = words.ids;
    this.#terms = terms;
    this.#starts = starts;
    this.#all = invert(counted, starts, toolCount);
    this.toolCount = toolCount;
    for (const term of this.terms()) {
      if (term.length <= MIN_PREFIX_LENGTH) continue;
      const beginning = term.slice(0, MIN_PREFIX_LENGTH);
      if (!this.#byBeginning.get(beginning)?.push(term)) this.#byBeginning.set(beginning, [term]);
    }
  }

  /** Pauses after each short step, so that the caller can let other work in. */
  static *build(tools: readonly CatalogTool[]): Generator<void, TermIndex> {
    const { words, terms } = yield* readTerms(tools);
    return new TermIndex(words, terms, tools.length);
  }

  terms(): readonly string[] {
    return this.#terms.texts;
  }

  /** What `toTerms` gives, without stemming the catalog's own words again. */
  toTerms(text: string): string[] {
    const { items, starts, texts } = this.#terms;
    return splitWords(text).flatMap((word) => {
      const id = this.#wordIds.get(word);
      if (id === undefined) return wordToTerms(word);
      return items.slice(starts[id], starts[id + 1]).map((term) => texts[term] as string);
    });
  }

  /** The longer terms that begin with `start`. */
  completions(start: string): string[] {
    const alike = this.#byBeginning.get(start.slice(0, MIN_PREFIX_LENGTH)) ?? [];
    return alike.filter((term) => term !== start && term.startsWith(start));
  }

  /** How many tools have `term`. */
  count(term: string): number {
    const id = this.#terms.ids.get(term);
    return id === undefined ? 0 : (this.#starts[id + 1] ?? 0) - (this.#starts[id] ?? 0);
  }

  /** Tells whether the tool at a position has `term`. */
  tester(term: string): (position: number) => boolean {
    const { tools } = this.postings(term);
    return (position) => tools[bisect(tools.length, (at) => (tools[at] ?? 0) < position)] === position;
  }

  /** BM25's inverse document frequency, if `others` more tools had the term. */
  rarity(term: string, others = 0): number {
    const having = Math.min(this.toolCount, this.count(term) + others);
    return Math.log(1 + (this.toolCount - having + 0.5) / (having + 0.5));
  }

  postings(term: string): Postings {
    const start = this.#starts[this.#terms.ids.get(term) ?? 0] ?? 0;
    const end = start + this.count(term);
    const { tools, frequencies, fields } = this.#all;
    return {
      tools: tools.subarray(start, end),
      frequencies: frequencies.subarray(start, end),
      fields: fields.subarray(start, end),
    };
  }
}

function invert({ fields, lengths }: CountedTerms, starts: Uint32Array, toolCount: number): Postings {
  const averages = FIELDS.map(() => 0);
  lengths.forEach((length, place) => {
    averages[place % FIELDS.length] = (averages[place % FIELDS.length] ?? 0) + length / toolCount;
  });

  const size = starts.at(-1) ?? 0;
  const all = { tools: new Uint32Array(size), frequencies: new Float32Array(size), fields: new Uint8Array(size) };
  const filled = starts.slice();
  let [place, next] = [0, 0];
  for (let position = 0; position < toolCount; position++)
    for (let field = 0; field < FIELDS.length; field++) {
      const { weight, b } = FIELDS[field] ?? FIELDS[0];
      const frequency = weight / (1 - b + (b * (lengths[place] ?? 0)) / (averages[field] || 1));
      for (const end = fields.starts[++place] ?? 0; next < end; next++) {
        const id = fields.items[next] ?? 0;
        let at = (filled[id] ?? 0) - 1;
        if (at < (starts[id] ?? 0) || all.tools[at] !== position) filled[id] = ++at + 1;
        all.tools[at] = position;
        all.frequencies[at] = (all.frequencies[at] ?? 0) + frequency;
        all.fields[at] = (all.fields[at] ?? 0) | (1 << field);
      }
    }
  return all;
}

/** The first sentence of a description, which is where authors say what a tool is for. */
export function firstSentence(description: string): string {
  return truncate(description, MAX_OPENING_LENGTH).split(/\.\s|[\n。]/, 1)[0] ?? '';
}
