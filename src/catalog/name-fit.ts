// How well a query spells out a tool's name, which is what tells a tool from its siblings.
import type { Tool } from '../core/tool.ts';
import { openingOf } from './fields.ts';
import type { Ask } from './query.ts';
import type { TermIndex } from './term-index.ts';
import { partsOf, termsOf } from './words.ts';

const BONUS = { share: 0.8, spelling: 0.1, order: 0.15 } as const;
/** Pairs of neighbouring words that earn the whole bonus for order. */
const PAIRS_IN_ORDER = 2;

interface Name {
  /** Without the server's name and version numbers, which a query need not repeat. */
  terms: string[];
  /** Not stemmed, so that "orders" prefers get_orders to get_order. */
  spelled: string[];
  /** Neighbouring terms, in the name and in the description's first sentence. */
  pairs: string[];
}

export interface NameFit {
  /** How much of the name the query has, from 0 to 1. Rare words count for more. */
  share: number;
  /** What the tool's score is multiplied by. */
  factor: number;
}

export class Names {
  readonly #index: TermIndex;
  readonly #known = new Map<Tool, Name>();

  constructor(index: TermIndex) {
    this.#index = index;
  }

  fitTo(query: string, asks: readonly Ask[]): (tool: Tool) => NameFit {
    const readings = asks.flatMap((ask) => ask.readings).sort((a, b) => a.trust - b.trust);
    const trusts = new Map(readings.map(({ term, trust }) => [term, trust]));
    const parts = partsOf(query);
    const spelled = new Set(parts.map((part) => part.toLowerCase()));
    const pairs = new Set(pairsOf(termsOf(parts.join(' '))));
    return (tool) => {
      const name = this.#known.get(tool) ?? nameOf(tool, this.#index);
      this.#known.set(tool, name);
      let [asked, whole] = [0, 0];
      for (const term of name.terms) {
        const rarity = this.#index.rarity(term);
        asked += rarity * (trusts.get(term) ?? 0);
        whole += rarity;
      }
      const share = asked / (whole || 1);
      const spelling = name.spelled.filter((word) => spelled.has(word)).length / (name.spelled.length || 1);
      const order = Math.min(1, name.pairs.filter((pair) => pairs.has(pair)).length / PAIRS_IN_ORDER);
      return { share, factor: 1 + BONUS.share * share ** 2 + BONUS.spelling * spelling + BONUS.order * order };
    };
  }
}

function nameOf({ tool, server, searchText }: Tool, index: TermIndex): Name {
  const parts = partsOf(tool);
  const all = index.termsOf(parts.join(' '));
  const servers = index.termsOf(server);
  const own = all.filter((term) => !servers.includes(term) && !/^v?\d+$/.test(term));
  return {
    terms: [...new Set(own.length > 0 ? own : all)],
    spelled: parts.map((part) => part.toLowerCase()),
    pairs: [...new Set([...pairsOf(all), ...pairsOf(index.termsOf(openingOf(searchText)))])],
  };
}

function pairsOf(terms: readonly string[]): string[] {
  return terms.slice(1).map((second, at) => `${terms[at]} ${second}`);
}
