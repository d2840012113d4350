// How tools are ranked, beyond the default.

export interface RankingConfig {
  preload: boolean;
}
