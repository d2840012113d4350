// What is known of a model from its id, on any platform.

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
const LONGEST_REPLY = 32_000;

export interface ModelProfile {
  id: string;
  /** Such as `sonnet-4.5`, if the id is a Claude model's. */
  release: string | undefined;
  window: number;
  /** The `max_tokens` of each request. */
  replyTokens: number;
  /** A Claude model from before tool search. */
  tooOldForSearch: boolean;
  adaptiveThinking: boolean;
}

export function profileOf(name: string, windowOverride?: number): ModelProfile {
  const bare = name.trim().replace(/\[1m\]$/i, '');
  const id = ALIASES.get(bare.toLowerCase()) ?? bare;
  const claude = parseClaudeId(id.toLowerCase());
  const version = claude?.version;
  const window = windowOverride ?? (version === undefined ? UNKNOWN_WINDOW : version > 4.5 ? 1_000_000 : 200_000);
  const longest = version === undefined ? 8192 : version < 3.5 ? 4096 : version < 3.7 ? 8192 : LONGEST_REPLY;
  return {
    id,
    release: claude && `${claude.family}-${claude.version}`,
    window,
    replyTokens: Math.min(longest, Math.floor(window / 5)),
    tooOldForSearch: version !== undefined && version < 4.5,
    adaptiveThinking: version !== undefined && version > 4.5,
  };
}

/** Such as 4.5, if the id is a Claude model's. */
export function versionOf(id: string): number | undefined {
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
