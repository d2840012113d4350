// `lint` and `eval`.
import type { Command } from 'commander';
import type { Act } from '../program.ts';

export function addRankingCommands(offline: (usage: string, description: string) => Command, act: Act): void {
  offline('lint', 'show what makes tools hard to find; exits with 1 if anything does').action(
    act(async (_words, invocation) => (await import('./lint.ts')).lintTools(invocation)),
  );
  offline('eval <queries.jsonl>', 'score the ranking on a file of queries').action(
    act(async ([path = ''], invocation) => (await import('./eval.ts')).evalQueries(path, invocation)),
  );
}
