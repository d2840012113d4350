// What a server is about, in a few words, for when its tools' names are too many to list.
import type { Tool } from '../core/tool.ts';
import { termsOf, termsOfWord, wordsOf } from './words.ts';

/** Nearly every server gets, lists and creates; the nouns tell them apart. */
const VERBS = new Set(
  'get list creat updat delet fetch set add remov read all new api tool mcp post put patch retriev id'.split(' '),
);

const MOST_TOPICS = 8;
const NAMES_CONSIDERED = 400;
const WORDS_CONSIDERED = 60;

export function topicsOf(server: string, tools: readonly Tool[]): string[] {
  const own = termsOf(server);
  const words = new Map<string, number>();
  const step = Math.ceil(tools.length / NAMES_CONSIDERED);
  const names = Array.from({ length: Math.ceil(tools.length / step) }, (_, at) => tools[at * step]?.tool).join(' ');
  for (const word of wordsOf(names.replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ').toLowerCase()))
    words.set(word, (words.get(word) ?? 0) + 1);

  const topics = new Map<string, { word: string; uses: number }>();
  for (const [word, uses] of [...words].sort((a, b) => b[1] - a[1]).slice(0, WORDS_CONSIDERED)) {
    const [term] = termsOfWord(word);
    if (!term || VERBS.has(term) || own.includes(term) || /^v?\d+$/.test(term) || word.length > 24) continue;
    const known = topics.get(term);
    topics.set(term, { word: known?.word ?? word, uses: (known?.uses ?? 0) + uses });
  }
  return [...topics.values()]
    .sort((a, b) => b.uses - a.uses)
    .slice(0, MOST_TOPICS)
    .map(({ word }) => word);
}
