// Reads the fields of tools as numbered terms, which is most of the work of building the index.
// It takes three passes: the words, their terms, and the counts. In one loop, the engine would spend longer on
// optimizing it, again and again, than the work takes.

import { splitWords, wordToTerms } from '../../catalog/words.ts';
import { isObject } from '../../platform/json.ts';
import type { CatalogTool } from '../../types/tools.ts';

/** BM25F's weight and length normalisation for each field, in the order of `extractFields`. */
export const FIELDS = [
  { name: 'name', weight: 2, b: 0.5 },
  { name: 'description', weight: 1, b: 0.3 },
  { name: 'server', weight: 1.5, b: 0 },
  { name: 'parameter names', weight: 1, b: 0.5 },
  { name: 'parameter text', weight: 0.5, b: 0.5 },
] as const;

/** Further repeats in a field only make it longer, so stuffing it with a word lowers its score. */
const MAX_REPEATS = 2;
/** Deeper properties describe data structures, not what the tool is for. */
const MAX_PARAMETER_DEPTH = 3;
const TOOLS_IN_A_STEP = 200;
const WORDS_IN_A_STEP = 1000;

/** Lists of numbers, end to end. The list `n` is `items` from `starts[n]` up to `starts[n + 1]`. */
export interface Lists {
  items: ArrayLike<number>;
  starts: number[];
}

export interface CountedTerms {
  /** By field of each tool: its terms that count. */
  fields: Lists;
  /** By field of each tool: its length with all repeats. */
  lengths: number[];
  /** By term: how many tools have it. */
  having: Uint32Array;
}

/** Lists of texts, in which each distinct text has a number, from 0. */
export class NumberedLists implements Lists {
  readonly items: number[] = [];
  readonly starts = [0];
  readonly texts: string[] = [];
  readonly ids = new Map<string, number>();

  add(list: readonly string[]): void {
    for (let at = 0; at < list.length; at++) {
      const text = list[at] as string;
      let id = this.ids.get(text);
      if (id === undefined) {
        id = this.texts.push(text) - 1;
        this.ids.set(text, id);
      }
      this.items.push(id);
    }
    this.starts.push(this.items.length);
  }
}

/** The words of each field of each tool, and the terms of each distinct word. It pauses after each short step. */
export function* readTerms(tools: readonly CatalogTool[]): Generator<void, Record<'words' | 'terms', NumberedLists>> {
  const [words, terms] = [new NumberedLists(), new NumberedLists()];
  for (let start = 0; start < tools.length; start += TOOLS_IN_A_STEP) {
    const fields = tools.slice(start, start + TOOLS_IN_A_STEP).flatMap(extractFields);
    fields.map(splitWords).forEach(words.add, words);
    yield;
  }
  for (let start = 0; start < words.texts.length; start += WORDS_IN_A_STEP) {
    const distinct = words.texts.slice(start, start + WORDS_IN_A_STEP);
    distinct.map(wordToTerms).forEach(terms.add, terms);
    yield;
  }
  return { words, terms };
}

export function countTerms(words: Lists, terms: NumberedLists): CountedTerms {
  const items = new Uint32Array(countOccurrences(words, terms));
  const starts = [0];
  const lengths: number[] = [];
  const having = new Uint32Array(terms.texts.length);
  /** By term: the last field that had it, and how often. */
  const lastSeen = new Int32Array(having.length).fill(-1);
  const repeats = new Uint32Array(having.length);
  for (let field = 0, size = 0; field < words.starts.length - 1; field++) {
    const firstOfTool = field - (field % FIELDS.length);
    let length = 0;
    for (let at = words.starts[field] as number; at < (words.starts[field + 1] as number); at++) {
      const word = words.items[at] as number;
      for (let part = terms.starts[word] as number; part < (terms.starts[word + 1] as number); part++) {
        const id = terms.items[part] as number;
        const seen = lastSeen[id] as number;
        const times = seen === field ? (repeats[id] as number) + 1 : 1;
        if (seen < firstOfTool) (having[id] as number)++;
        if (times <= MAX_REPEATS) items[size++] = id;
        lastSeen[id] = field;
        repeats[id] = times;
        length++;
      }
    }
    starts.push(size);
    lengths.push(length);
  }
  return { fields: { items, starts }, lengths, having };
}

function countOccurrences({ items: words }: Lists, { starts }: Lists): number {
  let count = 0;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as number;
    count += (starts[word + 1] as number) - (starts[word] as number);
  }
  return count;
}

function extractFields(tool: CatalogTool): string[] {
  const names: string[] = [];
  const texts: string[] = [];
  let level: unknown[] = [tool.definition.inputSchema];
  for (let depth = 0; level.length > 0; depth++) {
    const below: unknown[] = [];
    for (let at = 0; at < level.length; at++) {
      const schema = level[at];
      if (!isObject(schema)) continue;
      const { description, items, properties, anyOf, oneOf, allOf } = schema;
      if (typeof description === 'string') texts.push(description);
      if (Array.isArray(schema.enum)) texts.push(joinChoices(schema.enum));
      if (items) level.push(items);
      if (anyOf ?? oneOf ?? allOf) addBranches([anyOf, oneOf, allOf], level);
      if (depth === MAX_PARAMETER_DEPTH || !isObject(properties)) continue;
      for (const name in properties) {
        names.push(name);
        below.push(properties[name]);
      }
    }
    level = below;
  }
  return [tool.tool, tool.searchText, tool.server, names.join(' '), texts.join(' ')];
}

function joinChoices(values: readonly unknown[]): string {
  return values.filter((value) => typeof value === 'string').join(' ');
}

function addBranches(lists: readonly unknown[], schemas: unknown[]): void {
  for (const branch of lists.flat()) schemas.push(branch);
}
