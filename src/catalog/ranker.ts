// Ranks tools for a query in words: BM25F, a bonus for names that the query spells out, then meaning if it is known.
import type { ServerState } from '../core/server.ts';
import { sum } from '../core/tokens.ts';
import type { Tool } from '../core/tool.ts';
import { bisect } from './bisect.ts';
import { MAIN_FIELDS } from './fields.ts';
import { fuse, highest } from './fusion.ts';
import { Names } from './name-fit.ts';
import { type Ask, readQuery, TRUST } from './query.ts';
import { TermIndex } from './term-index.ts';
import { termsOf } from './words.ts';

const K1 = 1.2;
const RERANKED = 50;
/** A word of a server's instructions counts for each of its tools, as a faint mention would. */
const INSTRUCTIONS_WEIGHT = 0.25;
const LONGEST_INSTRUCTIONS = 20_000;

export interface Match {
  tool: Tool;
  score: number;
  /** The words of the query that the tool has. */
  words: string[];
}

export interface Ranked extends Match {
  /** The score by words alone, in units of one word that no other tool has. */
  evidence: number;
  /** From 0 to 1: how much of the tool's name the query has, and how much of the query the tool has. */
  nameShare: number;
  queryShare: number;
  similarity: number | undefined;
}

/** The positions of one server's tools. */
interface Span {
  start: number;
  end: number;
}

export class Ranker {
  readonly #tools: readonly Tool[];
  readonly #index: TermIndex;
  readonly #instructed = new Map<string, Span[]>();
  readonly #names: Names;

  private constructor(servers: readonly ServerState[], tools: readonly Tool[], index: TermIndex) {
    this.#tools = tools;
    this.#index = index;
    this.#names = new Names(index);
    let start = 0;
    for (const server of servers) {
      const span = { start, end: start + server.tools.length };
      for (const term of new Set(termsOf(server.instructions.slice(0, LONGEST_INSTRUCTIONS))))
        if (!this.#instructed.get(term)?.push(span)) this.#instructed.set(term, [span]);
      start = span.end;
    }
  }

  /** `tools` are those of `servers`, end to end. */
  static *build(servers: readonly ServerState[], tools: readonly Tool[]): Generator<void, Ranker> {
    return new Ranker(servers, tools, yield* TermIndex.build(tools));
  }

  /** The best matches, best first. Each has every one of the `required` words. */
  rank(query: string, required: readonly string[] = [], similarities?: Float32Array): Ranked[] {
    const asks = readQuery(query, this.#index);
    const scores = this.#score(asks);
    const requirements = required.map((word) => this.#requirement(word));
    const isAllowed = (position: number): boolean => requirements.every((has) => has(position));
    const byWords = highest(scores, RERANKED, (at) => (required.length > 0 || Boolean(scores[at])) && isAllowed(at));
    const byMeaning = similarities ? highest(similarities, RERANKED, isAllowed) : [];

    const fit = this.#names.fitTo(query, asks);
    const having = asks.map((ask) => ({ ...ask, rarity: this.#rarityOf(ask), has: this.#matcher(ask) }));
    const whole = sum(having, ({ rarity }) => rarity);
    const ranked = [...new Set([...byWords, ...byMeaning])].flatMap((position): Ranked[] => {
      const tool = this.#tools[position];
      if (!tool) return [];
      const { share, factor } = fit(tool);
      const score = (scores[position] ?? 0) * factor;
      const had = having.filter(({ has }) => has(position));
      return [
        {
          tool,
          score,
          words: [...new Set(had.map(({ word }) => word))],
          evidence: score / Math.log(1 + this.#tools.length),
          nameShare: share,
          queryShare: sum(had, ({ rarity }) => rarity) / (whole || 1),
          similarity: similarities?.[position],
        },
      ];
    });
    return (similarities ? fuse(ranked, similarities, required.length > 0) : ranked).sort((a, b) => b.score - a.score);
  }

  #score(asks: readonly Ask[]): Float32Array {
    const scores = new Float32Array(this.#tools.length);
    const credited = new Float32Array(this.#tools.length);
    const credit = (position: number, score: number): void => {
      const gain = score - (credited[position] ?? 0);
      if (gain <= 0) return;
      credited[position] = score;
      scores[position] = (scores[position] ?? 0) + gain;
    };
    // Where most words are strange, a guess or a word deep in a schema is chance, and no reason to load a tool.
    const isStrange = sum(asks, (ask) => this.#familiarity(ask)) < asks.length / 2;

    for (const ask of asks) {
      credited.fill(0);
      for (const { term, trust } of ask.readings) {
        if (isStrange && trust < TRUST.loose) continue;
        // A rare synonym of a common word is no better evidence than the word.
        const weight = ask.weight * trust * Math.min(this.#rarityOf(ask), this.#index.rarity(term));
        const { tools, frequencies, fields } = this.#index.postings(term);
        for (let at = 0; at < tools.length; at++) {
          if (isStrange && !((fields[at] ?? 0) & MAIN_FIELDS)) continue;
          const frequency = frequencies[at] ?? 0;
          credit(tools[at] ?? 0, (weight * frequency * (K1 + 1)) / (frequency + K1));
        }
        for (const { start, end } of this.#instructed.get(term) ?? [])
          for (let position = start; position < end; position++) credit(position, weight * INSTRUCTIONS_WEIGHT);
      }
    }
    return scores;
  }

  /** The trust of the best reading that the catalog has at all. */
  #familiarity({ readings }: Ask): number {
    const known = readings.filter(({ term }) => this.#index.count(term) > 0 || this.#instructed.has(term));
    return Math.max(0, ...known.map(({ trust }) => trust));
  }

  #rarityOf({ readings }: Ask): number {
    return this.#index.rarity((readings.find(({ term }) => this.#index.count(term) > 0) ?? readings[0])?.term ?? '');
  }

  #matcher({ readings }: Ask): (position: number) => boolean {
    const having = readings.map(({ term }) => this.#index.postings(term).tools);
    const spans = readings.flatMap(({ term }) => this.#instructed.get(term) ?? []);
    return (position) =>
      having.some((tools) => contains(tools, position)) ||
      spans.some(({ start, end }) => start <= position && position < end);
  }

  #requirement(word: string): (position: number) => boolean {
    const having = termsOf(word).map((term) => this.#index.postings(term).tools);
    const lower = word.toLowerCase();
    return (position) =>
      (having.length > 0 && having.every((tools) => contains(tools, position))) ||
      (this.#tools[position]?.fullName.toLowerCase().includes(lower) ?? false);
  }
}

function contains(ascending: Uint32Array, value: number): boolean {
  return ascending[bisect(ascending.length, (at) => (ascending[at] ?? 0) < value)] === value;
}
