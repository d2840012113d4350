// What is known of a model from its name, on any provider and platform: its id, its window and its abilities.

import { formatCount } from '../platform/text.ts';
import type { ModelChoice, ModelSettings, ProviderName } from '../types/config.ts';

export const DEFAULT_MODEL = 'claude-sonnet-5-6';

const NEWEST: Record<string, string> = {
  sonnet: DEFAULT_MODEL,
  opus: 'claude-opus-5-6',
  haiku: 'claude-haiku-5-5',
  fable: 'claude-fable-5-2',
};
/** The short names that Claude Code's settings may hold, and the family that each means. */
const ALIASES = new Map([
  ...Object.keys(NEWEST).map((family) => [family, family] as const),
  ['default', 'sonnet'],
  ['best', 'opus'],
  ['opusplan', 'opus'],
]);
const LONG_WINDOW = /\[1m\]$/i;

/** Where nothing tells. A compatible server may be a small local one, which cuts a long request without a word. */
const ASSUMED_WINDOWS: Record<ProviderName, number> = {
  anthropic: 200_000,
  openai: 128_000,
  'openai-compatible': 32_768,
};
const USUAL_REPLY_TOKENS = 32_000;

export interface ModelProfile {
  provider: ProviderName;
  id: string;
  /** Such as `sonnet-4.5`, if the id is a Claude model's. */
  release: string | undefined;
  window: number;
  /** Neither the user, the server nor the id has told the window. */
  isWindowAssumed: boolean;
  /** The `max_tokens` of each request. */
  replyTokens: number;
  /** A Claude model from before tool search. */
  tooOldForSearch: boolean;
}

export interface ClaudeId {
  family: string;
  /** Such as 4.5. */
  version: number;
  /** Such as `sonnet-4.5`. */
  release: string;
}

type ProfileSettings = Partial<Pick<ModelSettings, 'pins' | 'maxOutputTokens'>> & { window?: number | undefined };

export function getModelProfile({ provider, model }: ModelChoice, settings: ProfileSettings = {}): ModelProfile {
  const named = provider === 'anthropic' ? resolveAlias(model, settings.pins) : model.trim();
  const id = named.replace(LONG_WINDOW, '');
  const claude = parseClaudeId(id);
  const ofClaude = claude && (claude.version > 4.5 ? 1_000_000 : 200_000);
  const known = settings.window ?? ofClaude ?? (LONG_WINDOW.test(named) ? 1_000_000 : undefined);
  const window = known ?? ASSUMED_WINDOWS[provider];
  const longest = claude && getLongestReply(claude);
  const usual = Math.min(longest ?? (provider === 'openai' ? 16_384 : 8192), USUAL_REPLY_TOKENS, window / 5);
  const wanted = settings.maxOutputTokens && Math.min(settings.maxOutputTokens, longest ?? window, window / 2);
  return {
    provider,
    id,
    release: claude?.release,
    window,
    isWindowAssumed: known === undefined,
    replyTokens: Math.floor(wanted ?? usual),
    tooOldForSearch: claude !== undefined && claude.version < 4.5,
  };
}

export function describeModel({ provider, id, window, isWindowAssumed }: ModelProfile): string {
  const name = `${id || '(none)'}${provider === 'anthropic' ? '' : ` (${provider})`}`;
  return `model: ${name}, with a window of ${formatCount(window)} tokens${isWindowAssumed ? ' (assumed)' : ''}`;
}

/** The family that `name` stands for, if it is an alias. */
export function parseAlias(name: string): string | undefined {
  return ALIASES.get(name.trim().replace(LONG_WINDOW, '').toLowerCase());
}

/** An alias, or an id of Anthropic's or of a cloud's. A router's `anthropic/claude-…` is neither. */
export function isClaudeName(name: string): boolean {
  return parseAlias(name) !== undefined || /^(([\w-]+\.)*claude-|arn:aws[\w-]*:bedrock:)/i.test(name.trim());
}

export function isUncached(model: string, { uncached, pins }: ModelSettings): boolean {
  return (
    uncached === 'all' || uncached.some((family) => parseClaudeId(model)?.family === family || pins[family] === model)
  );
}

/** The family comes first since Claude 4, and last before it. A date after the version is no minor version. */
export function parseClaudeId(id: string): ClaudeId | undefined {
  const number = String.raw`(?<major>\d)(?:[-.](?<minor>\d))?(?!\d)`;
  const forms = [
    `claude-(?<family>opus|sonnet|haiku|fable|mythos)-${number}`,
    `claude-${number}-(?<family>opus|sonnet|haiku)`,
    String.raw`claude-(?:instant-)?v?(?<major>[12])(?![\da-z])`,
  ];
  const groups = forms.map((form) => new RegExp(form).exec(id.toLowerCase())?.groups).find(Boolean);
  if (!groups) return undefined;
  const [family, version] = [groups.family ?? 'claude', Number(`${groups.major}.${groups.minor ?? 0}`)];
  return { family, version, release: `${family}-${version}` };
}

function resolveAlias(name: string, pins: ModelSettings['pins'] = {}): string {
  const family = parseAlias(name);
  return (family && (pins[family] ?? NEWEST[family])) ?? name.trim();
}

function getLongestReply({ family, version }: ClaudeId): number {
  if (version < 3.7) return version < 3.5 ? 4096 : 8192;
  if (version >= 5) return 128_000;
  return family === 'opus' && version < 4.5 ? 32_000 : 64_000;
}
