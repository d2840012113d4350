// The inverted index: for each term, the tools that have it, in which fields, and how strongly by BM25F.
import type { Tool } from '../core/tool.ts';
import { FIELDS } from './fields.ts';
import { TermReader } from './term-reader.ts';
import { termsOfWord, wordsOf } from './words.ts';

const TOOLS_IN_A_STEP = 200;
/** Fewer letters begin too many words. */
const SHORTEST_BEGINNING = 4;

export interface Postings {
  /** Positions in the list of tools, ascending. */
  readonly tools: Uint32Array;
  /** Weighted frequencies, before saturation. */
  readonly frequencies: Float32Array;
  /** A bit for each of `FIELDS`. */
  readonly fields: Uint8Array;
}

export class TermIndex {
  readonly #ids: ReadonlyMap<string, number>;
  readonly #terms: readonly string[];
  readonly #words: TermReader['words'];
  /** Where each term's postings begin in `#all`. */
  readonly #starts: Uint32Array;
  readonly #all: Postings;
  readonly #toolCount: number;
  readonly #byBeginning = new Map<string, string[]>();

  private constructor({ ids, words }: TermReader, starts: Uint32Array, all: Postings, toolCount: number) {
    this.#ids = ids;
    this.#terms = [...ids.keys()];
    this.#words = words;
    this.#starts = starts;
    this.#all = all;
    this.#toolCount = toolCount;
    for (const term of this.#terms) {
      if (term.length <= SHORTEST_BEGINNING) continue;
      const beginning = term.slice(0, SHORTEST_BEGINNING);
      if (!this.#byBeginning.get(beginning)?.push(term)) this.#byBeginning.set(beginning, [term]);
    }
  }

  /** Pauses after each short step, so that the caller can let other work in. */
  static *build(tools: readonly Tool[]): Generator<void, TermIndex> {
    const reader = new TermReader();
    for (let start = 0; start < tools.length; start += TOOLS_IN_A_STEP) {
      for (const tool of tools.slice(start, start + TOOLS_IN_A_STEP)) reader.read(tool);
      yield;
    }
    const starts = new Uint32Array(reader.ids.size + 1);
    for (let id = 0; id < reader.ids.size; id++) starts[id + 1] = (starts[id] ?? 0) + (reader.having[id] ?? 0);
    return new TermIndex(reader, starts, invert(reader, starts, tools.length), tools.length);
  }

  terms(): readonly string[] {
    return this.#terms;
  }

  /** What `termsOf` gives, without stemming the catalog's own words again. */
  termsOf(text: string): string[] {
    const terms: string[] = [];
    for (const word of wordsOf(text)) {
      const ids = this.#words.get(word);
      if (typeof ids === 'number') terms.push(this.#terms[ids] as string);
      else if (ids?.length !== 0) for (const term of termsOfWord(word)) terms.push(term);
    }
    return terms;
  }

  /** The longer terms that begin with `start`. */
  completions(start: string): string[] {
    const alike = this.#byBeginning.get(start.slice(0, SHORTEST_BEGINNING)) ?? [];
    return alike.filter((term) => term !== start && term.startsWith(start));
  }

  /** How many tools have `term`. */
  count(term: string): number {
    const id = this.#ids.get(term);
    return id === undefined ? 0 : (this.#starts[id + 1] ?? 0) - (this.#starts[id] ?? 0);
  }

  /** BM25's inverse document frequency. */
  rarity(term: string): number {
    const having = this.count(term);
    return Math.log(1 + (this.#toolCount - having + 0.5) / (having + 0.5));
  }

  postings(term: string): Postings {
    const start = this.#starts[this.#ids.get(term) ?? 0] ?? 0;
    const end = start + this.count(term);
    const { tools, frequencies, fields } = this.#all;
    return {
      tools: tools.subarray(start, end),
      frequencies: frequencies.subarray(start, end),
      fields: fields.subarray(start, end),
    };
  }
}

function invert({ terms, ends, lengths }: TermReader, starts: Uint32Array, toolCount: number): Postings {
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
      for (const end = ends[place++] ?? 0; next < end; next++) {
        const id = terms[next] ?? 0;
        let at = (filled[id] ?? 0) - 1;
        if (at < (starts[id] ?? 0) || all.tools[at] !== position) filled[id] = ++at + 1;
        all.tools[at] = position;
        all.frequencies[at] = (all.frequencies[at] ?? 0) + frequency;
        all.fields[at] = (all.fields[at] ?? 0) | (1 << field);
      }
    }
  return all;
}
