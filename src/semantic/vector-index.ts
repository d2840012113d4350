// The vectors of the newest catalog, and how near a query is to each.
import { setImmediate as pause } from 'node:timers/promises';
import type { Embedder } from './embedder.ts';
import { sentencesOf } from './texts.ts';
import type { VectorCache } from './vector-cache.ts';

/** Of the query's nearest sentence, against the query as a whole. */
const SENTENCE_WEIGHT = 0.7;

export class VectorIndex {
  readonly #embedder: Embedder;
  readonly #cache: VectorCache;
  #newest: { catalog: number; vectors: Float32Array[] } | undefined;

  constructor(embedder: Embedder, cache: VectorCache) {
    this.#embedder = embedder;
    this.#cache = cache;
  }

  /** Whether it finished before another catalog came. */
  async fill(catalog: number, texts: string[], onProgress: (done: number, total: number) => void): Promise<boolean> {
    const own = { catalog, vectors: [] as Float32Array[] };
    this.#newest = own;
    const lacking = new Set(texts.filter((text) => !this.#cache.get(text)));
    for (const [done, text] of [...lacking].entries()) {
      this.#cache.set(text, await this.#embedder.embed(text));
      await pause();
      if (this.#newest !== own) return false;
      onProgress(done + 1, lacking.size);
    }
    own.vectors = texts.flatMap((text) => this.#cache.get(text) ?? []);
    this.save();
    return true;
  }

  async similarities(catalog: number, query: string): Promise<Float32Array | undefined> {
    if (this.#newest?.catalog !== catalog) return undefined;
    const { vectors } = this.#newest;
    const whole = await this.#embedder.embed(query);
    const sentences = await Promise.all(sentencesOf(query).map((sentence) => this.#embedder.embed(sentence)));
    return Float32Array.from(vectors, (vector) => {
      if (sentences.length === 0) return dot(vector, whole);
      const nearest = Math.max(...sentences.map((sentence) => dot(vector, sentence)));
      return SENTENCE_WEIGHT * nearest + (1 - SENTENCE_WEIGHT) * dot(vector, whole);
    });
  }

  save(): void {
    this.#cache.save(this.#newest?.vectors.length ?? 0);
  }
}

function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] ?? 0) * (b[at] ?? 0);
  return total;
}
