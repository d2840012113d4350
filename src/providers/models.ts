// What is known of a model from its id, on any platform: its window, its abilities and its list price.

import { sum } from '../platform/collections.ts';
import type { TokenUsage } from '../types/messages.ts';

export const DEFAULT_MODEL = 'claude-sonnet-5-6';

/** The short names that Claude Code's settings may hold. */
const ALIASES = new Map([
  ['default', DEFAULT_MODEL],
  ['sonnet', 'claude-sonnet-5-6'],
  ['opus', 'claude-opus-5-6'],
  ['opusplan', 'claude-opus-5-6'],
  ['haiku', 'claude-haiku-5-5'],
  ['fable', 'claude-fable-5-2'],
]);

const UNKNOWN_WINDOW = 200_000;
const MAX_REPLY_TOKENS = 32_000;

/** Dollars for a million tokens in and out, and the share of the input price that a cache read costs. */
const PRICES: Record<string, [input: number, output: number, cacheRead: number]> = {
  'opus-5.6': [4, 20, 0.05],
  'opus-5.5': [4, 20, 0.05],
  'opus-5': [5, 25, 0.1],
  'opus-4.8': [5, 25, 0.1],
  'opus-4.6': [5, 25, 0.1],
  'sonnet-5.6': [2, 10, 0.05],
  'sonnet-5.5': [2, 10, 0.05],
  'sonnet-5': [2, 10, 0.1],
  'sonnet-4.6': [3, 15, 0.1],
  'haiku-5.5': [0.1, 0.5, 0.1],
  'haiku-4.5': [1, 5, 0.1],
  'fable-5.2': [8, 40, 0.1],
  'fable-5.1': [10, 50, 0.025],
};
const CACHE_WRITE = 1.25;

export interface ModelProfile {
  id: string;
  /** Such as `sonnet-4.5`, if the id is a Claude model's. */
  release: string | undefined;
  window: number;
  /** The `max_tokens` of each request. */
  replyTokens: number;
  /** A Claude model from before tool search. */
  tooOldForSearch: boolean;
}

export function getModelProfile(name: string, windowOverride?: number): ModelProfile {
  const bare = name.trim().replace(/\[1m\]$/i, '');
  const id = ALIASES.get(bare.toLowerCase()) ?? bare;
  const claude = parseClaudeId(id.toLowerCase());
  const version = claude?.version;
  const window = windowOverride ?? (version === undefined ? UNKNOWN_WINDOW : version > 4.5 ? 1_000_000 : 200_000);
  const longest = version === undefined ? 8192 : version < 3.5 ? 4096 : version < 3.7 ? 8192 : MAX_REPLY_TOKENS;
  return {
    id,
    release: claude && `${claude.family}-${claude.version}`,
    window,
    replyTokens: Math.min(longest, Math.floor(window / 5)),
    tooOldForSearch: version !== undefined && version < 4.5,
  };
}

/** Such as 4.5, if the id is a Claude model's. */
export function parseClaudeVersion(id: string): number | undefined {
  return parseClaudeId(id.toLowerCase())?.version;
}

/** The family comes first since Claude 4, and last before it. A date after the version is no minor version. */
function parseClaudeId(id: string): { family: string; version: number } | undefined {
  const version = String.raw`(?<major>\d)(?:[-.](?<minor>\d))?(?!\d)`;
  const forms = [
    `claude-(?<family>opus|sonnet|haiku|fable|mythos)-${version}`,
    `claude-${version}-(?<family>opus|sonnet|haiku)`,
    String.raw`claude-(?:instant-)?v?(?<major>[12])(?![\da-z])`,
  ];
  const groups = forms.map((form) => new RegExp(form).exec(id)?.groups).find(Boolean);
  return groups && { family: groups.family ?? 'claude', version: Number(`${groups.major}.${groups.minor ?? 0}`) };
}

export function promptTokens({ input, cacheWrite, cacheRead }: TokenUsage): number {
  return input + cacheWrite + cacheRead;
}

export function addUsage(usages: readonly TokenUsage[]): TokenUsage {
  const total = (key: keyof TokenUsage): number => sum(usages, (usage) => usage[key]);
  return {
    input: total('input'),
    cacheWrite: total('cacheWrite'),
    cacheRead: total('cacheRead'),
    output: total('output'),
  };
}

/** The dollars for one request, if the model's price is known. */
export function listPrice(model: string, usage: TokenUsage): number | undefined {
  const { release = '' } = getModelProfile(model);
  const price = PRICES[release];
  if (!price) return undefined;
  const [input, output, cacheRead] = price;
  const longPrompt = release === 'haiku-5.5' && promptTokens(usage) > 100_000 ? 5 : 1;
  const inputs = usage.input + usage.cacheWrite * CACHE_WRITE + usage.cacheRead * cacheRead;
  return (longPrompt * (inputs * input + usage.output * output)) / 1_000_000;
}
