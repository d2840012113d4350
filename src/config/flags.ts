// What the command line, or a program that embeds toolscout, may ask for.
import type { Transport } from '@modelcontextprotocol/client';
import type { Effort, PermissionMode } from '../core/config.ts';

export const SETTING_SOURCES = ['user', 'project', 'local'] as const;
export type SettingSource = (typeof SETTING_SOURCES)[number];

export interface Flags {
  model?: string;
  effort?: Effort;
  contextWindow?: number;
  maxTurns?: number;
  systemPrompt?: string;
  appendSystemPrompt?: string;
  /** Files or JSON. */
  mcpConfig?: string[];
  settings?: string;
  strictMcpConfig?: boolean;
  settingSources?: SettingSource[];
  trustProject?: boolean;
  tools?: string[];
  allowedTools?: string[];
  disallowedTools?: string[];
  permissionMode?: PermissionMode | 'auto';
  addDir?: string[];
  portable?: boolean;
  preload?: boolean;
  semantic?: boolean;
  /** Reaches a server of type "sdk", where a program embeds or drives toolscout. */
  openInProcess?(server: string): Promise<Transport>;
}
