// What toolscout and its embedding process tell each other.
import type { Proxies } from '../core/proxies.ts';
import type { ModelSource } from '../core/ranking-config.ts';

export interface Start {
  kind: 'start';
  model: ModelSource;
  /** toolscout's data folder, which holds the runtime, the models and the vectors. */
  data: string;
  proxies: Proxies;
}

/** `catalog` numbers the lists of tools. Only the newest is worked on. */
export type Request =
  | Start
  | { kind: 'index'; catalog: number; texts: string[] }
  | { kind: 'query'; id: number; catalog: number; query: string };

export type Report =
  | { kind: 'note'; text: string }
  | { kind: 'indexed'; catalog: number }
  /** Without similarities if the catalog has been replaced. */
  | { kind: 'answer'; id: number; similarities: Float32Array | undefined }
  | { kind: 'failed'; message: string };
