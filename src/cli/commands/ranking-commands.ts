// `lint` and `eval`.
import type { Command } from 'commander';
import type { Act } from '../program.ts';

export function addRankingCommands(_offline: (usage: string, description: string) => Command, _act: Act): void {}
