// Where the window goes. It counts only what the model sees.
import type { Entry } from '../core/entry.ts';
import { estimateTokens, sum } from '../core/tokens.ts';
import { promptTokens } from '../model/price.ts';
import { definitionTokens } from './abridge.ts';
import { historyOf } from './history.ts';
import { imagesOf, imageTokens } from './images.ts';

/** What the API adds around each entry. */
const FRAMING = 12;

export interface Budget {
  system: number;
  /** Definitions, and what the model is told of servers. */
  tools: number;
  messages: number;
  total: number;
  /** False if the total is the API's own count. */
  estimated: boolean;
  /** About what a compaction would take away: the messages, and the tools that are not always there. */
  passing: number;
  /** The parts of `tools`, as estimated. */
  builtIn: number;
  loaded: number;
  introductions: number;
}

export function budgetOf(entries: readonly Entry[]): Budget {
  const { live, head, headAt, loaded: definitions } = historyOf(entries);
  const isIntroduction = (entry: Entry): boolean => entry.type === 'notice' && entry.told !== undefined;
  const builtIn = sum(head?.tools.filter(({ origin }) => !origin) ?? [], definitionTokens);
  const loaded = sum(definitions.values(), definitionTokens);
  const introductions = sum(live.filter(isIntroduction), entryTokens);
  const [system, tools] = [estimateTokens(head?.system ?? ''), builtIn + loaded + introductions];

  const countedAt = live.findLastIndex((entry) => entry.type === 'assistant' && promptTokens(entry.usage) > 0);
  const counted = live[countedAt];
  const since = live.slice(countedAt + 1);
  const foundSince = loaded - sum(historyOf(live.slice(0, countedAt + 1)).loaded.values(), definitionTokens);
  const isCounted = counted?.type === 'assistant' && countedAt > headAt;
  const total = isCounted
    ? promptTokens(counted.usage) + counted.usage.output + sum(since, entryTokens) + foundSince
    : system + builtIn + loaded + sum(live, entryTokens);

  const scale = Math.min(1, total / (system + tools || 1));
  const parts = { system: Math.floor(system * scale), tools: Math.floor(tools * scale) };
  const estimated = !isCounted || since.length > 0;
  const messages = total - parts.system - parts.tools;
  const passing = messages + builtIn + loaded - sum(head?.tools ?? [], definitionTokens);
  return { ...parts, messages, total, estimated, passing, builtIn, loaded, introductions };
}

export function entryTokens(entry: Entry): number {
  const images = sum(imagesOf(entry), imageTokens);
  switch (entry.type) {
    case 'head':
      return estimateTokens(entry.summary ?? '');
    case 'assistant':
      return (
        FRAMING + sum(entry.content, (block) => estimateTokens(block.type === 'thinking' ? block.thinking : block))
      );
    case 'result':
      return FRAMING + images + sum(entry.content, (part) => (part.type === 'text' ? estimateTokens(part.text) : 0));
    default:
      return FRAMING + images + estimateTokens(entry.text);
  }
}
