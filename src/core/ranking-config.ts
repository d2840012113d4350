// How tools are ranked, beyond the default.

/** A folder that holds the embedding model, or its name on Hugging Face. */
export type ModelSource = { folder: string } | { name: string; endpoint: string };

export interface RankingConfig {
  preload: boolean;
  /** Present if semantic search is on. */
  semantic: ModelSource | undefined;
}
