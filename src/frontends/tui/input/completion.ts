// What the word before the cursor could become: a slash command, a tool's name or a path after @.

import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Catalog } from '../../../catalog/catalog.ts';
import { printable } from '../../../platform/text.ts';
import { findSimilarCommands, type SlashCommand } from '../../../runtime/commands/command.ts';
import { matchPaths, type ProjectFiles } from './project-files.ts';

const MAX_SUGGESTIONS = 50;

export interface Suggestion {
  /** Takes the place of the word. */
  text: string;
  hint: string;
}

interface CompletionSources {
  commands: readonly SlashCommand[];
  catalog: Catalog;
  cwd: string;
  files?: ProjectFiles;
}

/** `line` is all the text before the cursor. */
export function suggest(line: string, { commands, catalog, cwd, files }: CompletionSources): Suggestion[] {
  const word = lastWord(line);
  if (/^\/[^\s/]*$/.test(line))
    return findSimilarCommands(word.slice(1), commands)
      .slice(0, MAX_SUGGESTIONS)
      .map(({ name, summary }) => ({
        text: `/${name} `,
        hint: summary,
      }));
  if (word.startsWith('@')) return suggestPaths(word.slice(1), cwd, files);
  const completes = /^\/\S+ [^{]*$/.test(line)
    ? commands.find(({ name }) => line.startsWith(`/${name} `))?.completes
    : undefined;
  if (completes === 'servers' && /^\S+ \S+ /.test(line))
    return catalog.servers
      .filter(({ name }) => name.startsWith(word))
      .map(({ name, status }) => ({ text: `${printable(name)} `, hint: status }));
  if (!(completes === 'tools' && word !== '' && !word.includes('*')) && !word.startsWith('mcp__')) return [];
  return catalog
    .filter(word)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ fullName, definition, searchText }) => ({
      text: `${/^[\w.-]+$/.test(fullName) ? fullName : definition.name} `,
      hint: searchText,
    }));
}

export function lastWord(line: string): string {
  return line.slice(-300).split(/\s/).at(-1) ?? '';
}

/** What starts so in the folder that is typed, and then the project's files that come near. */
function suggestPaths(typed: string, cwd: string, files: ProjectFiles | undefined): Suggestion[] {
  const near = matchPaths(typed, files?.paths ?? []).slice(0, typed ? MAX_SUGGESTIONS : 0);
  return [...new Set([...listStarting(typed, cwd), ...near])].slice(0, MAX_SUGGESTIONS).map((path) => {
    const word = printable(/\s/.test(path) ? `"${path}"` : path);
    return { text: `@${word}${path.endsWith('/') ? '' : ' '}`, hint: '' };
  });
}

function listStarting(typed: string, cwd: string): string[] {
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1);
  const start = typed.slice(folder.length).toLowerCase();
  try {
    return readdirSync(resolve(cwd, folder), { withFileTypes: true })
      .filter(({ name }) => name.toLowerCase().startsWith(start) && (start !== '' || !name.startsWith('.')))
      .slice(0, MAX_SUGGESTIONS)
      .map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`);
  } catch {
    return []; // There is no such folder.
  }
}
