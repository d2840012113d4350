// `lint` and `eval`.
import type { Command } from 'commander';
import type { Act } from '../program.ts';

export function addRankingCommands(offline: (usage: string, description: string) => Command, act: Act): void {
  offline('eval <queries.jsonl>', 'score the ranking on a file of queries').action(
    act(async ([path = ''], invocation) => (await import('./eval.ts')).evalQueries(path, invocation)),
  );
}
