// System text that is given as a file. It is read once, before the configuration is, since it may be a pipe.
import { resolve } from 'node:path';
import { UsageError } from '../platform/errors.ts';
import { readTextFile } from '../platform/files.ts';
import type { Flags } from './flags.ts';

export function withPromptFiles<Given extends Flags>(flags: Given, cwd: string): Given {
  function read(path: string | undefined): string | undefined {
    const text = path === undefined ? undefined : readTextFile(resolve(cwd, path));
    if (path === undefined || text?.trim()) return text;
    throw new UsageError(
      `The system prompt file ${resolve(cwd, path)} ${text === undefined ? 'is missing' : 'is empty'}.`,
    );
  }
  return {
    ...flags,
    systemPrompt: read(flags.systemPromptFile) ?? flags.systemPrompt,
    appendSystemPrompt: read(flags.appendSystemPromptFile) ?? flags.appendSystemPrompt,
  };
}
