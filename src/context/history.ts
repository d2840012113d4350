// What a log says about the present: the newest prefix, what is loaded, and what the model can still see.

import type { Entry, Prefix, Prompt } from '../types/log.ts';
import type { FileVersion, SeenFile, ToolDefinition } from '../types/tools.ts';

export interface History {
  /** The entries from the last compaction on, its own prefix first. */
  live: readonly Entry[];
  prefix: Prefix | undefined;
  /** The position of `prefix` in `live`. */
  prefixAt: number;
  /** The MCP tools and the deferred built-in ones that the model has been given, by the names that it calls. */
  loaded: ReadonlyMap<string, ToolDefinition>;
}

export function readHistory(entries: readonly Entry[]): History {
  const compactedAt = entries.findLastIndex((entry) => entry.type === 'prefix' && entry.summary !== undefined);
  const live = entries.slice(Math.max(0, compactedAt));
  const prefixAt = live.findLastIndex((entry) => entry.type === 'prefix');
  const prefix = live[prefixAt] as Prefix | undefined;
  const found = live.slice(prefixAt + 1).flatMap((entry) => (entry.type === 'result' ? (entry.loaded ?? []) : []));
  const upFront = prefix?.tools.filter(({ origin }) => origin) ?? [];
  const loaded = new Map<string, ToolDefinition>();
  // The first stays: once a definition is in the history, only a new prefix can replace it.
  for (const definition of [...upFront, ...(prefix?.kept ?? []), ...found])
    if (!loaded.has(definition.name)) loaded.set(definition.name, definition);
  return { live, prefix, prefixAt, loaded };
}

/** What searches have loaded since the last reply, and the model has therefore not seen. */
export function justFound({ live }: History): ToolDefinition[] {
  const since = live.slice(live.findLastIndex(({ type }) => type === 'assistant') + 1);
  return since.flatMap((entry) => (entry.type === 'result' ? (entry.loaded ?? []) : []));
}

/** What the model has seen of the file at `path`, if it ever read or wrote it. A script also knows what scripts saw. */
export function lastSeenVersion(entries: readonly Entry[], path: string, isScript = false): SeenFile | undefined {
  const versions = entries.flatMap((entry) =>
    'file' in entry && entry.file?.path === path && (isScript || entry.type !== 'inner-call') ? [entry.file] : [],
  );
  const sha256 = versions.at(-1)?.sha256;
  if (sha256 === undefined) return undefined;
  return { sha256, unseenFrom: findUnseenLine(versions.filter((version) => version.sha256 === sha256)) };
}

function findUnseenLine(views: readonly FileVersion[]): number | null {
  if (views.some(({ shown }) => !shown)) return null;
  let next = 1;
  for (const [first, last] of views.flatMap(({ shown = [] }) => shown).sort(([a], [b]) => a - b))
    if (first <= next) next = Math.max(next, last + 1);
  return views.some(({ lines }) => lines !== undefined && next > lines) ? null : next;
}

/** Those that started a turn. */
export function listTurnPrompts<T extends Entry>(entries: readonly T[]): (T & Prompt)[] {
  return entries.filter((entry): entry is T & Prompt => entry.type === 'user' && !entry.aside);
}

export function lastPrompt(entries: readonly Entry[]): Prompt | undefined {
  return listTurnPrompts(entries).at(-1);
}

/** What the user has typed while `prompt` was being answered. */
export function listSteering(entries: readonly Entry[], prompt: Prompt): Prompt[] {
  const since = entries.slice(entries.lastIndexOf(prompt));
  return since.filter((entry): entry is Prompt => entry.type === 'user' && entry.aside === 'steering');
}

/** The real names of the tools that were called, the latest first. */
export function recentlyCalled(entries: readonly Entry[]): string[] {
  return [...new Set(entries.flatMap((entry) => ('tool' in entry ? [entry.tool] : [])).reverse())];
}
