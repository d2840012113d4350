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
    const blends = sentences.map((sentence) =>
      sentence.map((value, at) => SENTENCE_WEIGHT * value + (1 - SENTENCE_WEIGHT) * (whole[at] ?? 0)),
    );
    const probes = blends.length > 0 ? blends : [whole];
    const similarities = new Float32Array(vectors.length);
    for (const [position, vector] of vectors.entries()) {
      let nearest = -1;
      for (const probe of probes) nearest = Math.max(nearest, dot(vector, probe));
      similarities[position] = nearest;
    }
    return similarities;
  }

  save(): void {
    this.#cache.save(this.#newest?.vectors.length ?? 0);
  }
}

/** Four sums at once, which the processor can overlap. Most of a search's time is spent here. */
function dot(a: Float32Array, b: Float32Array): number {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  for (let at = 0; at < a.length; at += 4) {
    first += (a[at] ?? 0) * (b[at] ?? 0);
    second += (a[at + 1] ?? 0) * (b[at + 1] ?? 0);
    third += (a[at + 2] ?? 0) * (b[at + 2] ?? 0);
    fourth += (a[at + 3] ?? 0) * (b[at + 3] ?? 0);
  }
  return first + second + third + fourth;
}
