// The one validated value that flags, the environment and files become.
import type { RankingConfig } from './ranking-config.ts';
import type { ServerConfig } from './server.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export const PERMISSION_MODES = ['default', 'acceptEdits', 'plan', 'dontAsk', 'bypassPermissions'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Rule {
  behavior: 'allow' | 'ask' | 'deny';
  /** As written: `tool` or `tool(specifier)`. */
  text: string;
  tool: string;
  specifier?: string | undefined;
  /** The file or flag that it came from. */
  source: string;
  /** The folder that a `/path` specifier starts from. */
  root: string;
}

/** The value of `ENABLE_TOOL_SEARCH`. */
export type SearchSetting =
  | { kind: 'unset' }
  | { kind: 'true' | 'false'; source?: string | undefined }
  | { kind: 'auto'; percent: number; label: string };

export interface SearchConfig {
  setting: SearchSetting;
  /** Whether managed settings turned search on. */
  managedOn: boolean;
  betasDisabled: boolean;
  portable: boolean;
}

export interface ApiConfig {
  provider: 'anthropic' | 'bedrock' | 'vertex' | 'foundry';
  baseUrl: string;
  /** The host of `baseUrl`, unless it is Anthropic's own. */
  thirdPartyHost: string | undefined;
  credential: { apiKey: string } | { authToken: string } | undefined;
  maxRetries: number;
}

export interface McpConfig {
  servers: ServerConfig[];
  descriptionLength: number;
  startTimeoutMs: number;
  callTimeoutMs: number;
  /** How long the first request waits for `alwaysLoad` servers. */
  alwaysLoadWaitMs: number;
  resultTokens: number | undefined;
  /** Present if the discovery cache is on. */
  cache: { refreshAfterMs: number; validMs: number } | undefined;
}

export interface Folders {
  /** The working folder. */
  cwd: string;
  /** Other folders that count as working folders. */
  added: string[];
  userHome: string;
  /** Where toolscout keeps its settings, and its sessions. */
  settings: string;
  data: string;
}

/** Something in the project's own files that does not count until the user trusts it. */
export interface Untrusted {
  file: string;
  /** What it would do, in words for the question. */
  effects: string[];
  fingerprint: string;
}

export interface Config {
  folders: Folders;
  /** The model that was asked for. Without one, a resumed session keeps its own. */
  model: string | undefined;
  contextWindow: number | undefined;
  effort: Effort | undefined;
  maxTurns: number | undefined;
  systemPrompt: string | undefined;
  appendSystemPrompt: string | undefined;
  /** The text of AGENTS.md and CLAUDE.md. */
  projectInstructions: string;
  /** The built-in tools to offer, if not all. */
  builtInTools: string[] | undefined;
  api: ApiConfig;
  search: SearchConfig;
  ranking: RankingConfig;
  mcp: McpConfig;
  rules: Rule[];
  permissionMode: PermissionMode;
  /** What servers and shell commands inherit: the environment without the model's credentials. */
  childEnv: Record<string, string>;
  secrets: string[];
  untrusted: Untrusted[];
  warnings: string[];
}
