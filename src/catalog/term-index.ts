// The inverted index: for each term, the tools that have it, in which fields, and how strongly by BM25F.
import type { Tool } from '../core/tool.ts';
import { FIELDS } from './fields.ts';
import { TermReader } from './term-reader.ts';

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
  /** Where each term's postings begin in `#all`. */
  readonly #starts: Uint32Array;
  readonly #all: Postings;
  readonly #byBeginning = new Map<string, string[]>();

  private constructor(ids: ReadonlyMap<string, number>, starts: Uint32Array, all: Postings) {
    this.#ids = ids;
    this.#starts = starts;
    this.#all = all;
    for (const term of ids.keys()) {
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
    return new TermIndex(reader.ids, starts, invert(reader, starts, tools.length));
  }

  terms(): Iterable<string> {
    return this.#ids.keys();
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
