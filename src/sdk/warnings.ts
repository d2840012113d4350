// What a run without a chat says before it starts.
import type { Config } from '../core/config.ts';

export function startUpWarnings({ untrusted, warnings }: Config): string[] {
  const files = [...new Set(untrusted.map(({ file }) => file))].join(' and ');
  const distrust = `What is new or changed in ${files} is not trusted, and is ignored but for deny rules. Trust it in the chat, or for one run with --trust-project.`;
  return [...warnings, ...(files ? [distrust] : [])];
}
