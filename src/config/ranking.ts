// The flags and variables that bear on ranking.
import type { RankingConfig } from '../core/ranking-config.ts';
import type { Flags } from './flags.ts';
import type { Variables } from './variables.ts';

export function readRanking(flags: Flags, _variables: Variables): RankingConfig {
  return { preload: flags.preload ?? false };
}
