// The one search, which the model, the user and the gateway all get.
import type { Catalog } from '../catalog/catalog.ts';
import { confidentAmong } from '../catalog/foresight.ts';
import { type Found, search, wordingOf } from '../catalog/search.ts';
import type { Config } from '../core/config.ts';
import { UsageError } from '../core/errors.ts';
import type { ModelSource } from '../core/ranking-config.ts';
import type { Tool } from '../core/tool.ts';
import { waitAtMost } from '../core/waiting.ts';
import type { Meanings } from '../semantic/meanings.ts';

const NOT_READY = 'Semantic search is not ready yet, so this search is lexical: it matched words only.';
const UNAVAILABLE = 'Semantic search is unavailable, so this search is lexical: it matched words only.';
/** Long enough for a request to be on its way. */
const HEAD_START_MS = 100;

export class Finder {
  readonly #config: Config;
  readonly #warn: (text: string) => void;
  #meanings: Promise<Meanings | undefined> | undefined;
  #failure: Error | undefined;
  /** Someone waits for the vectors, and gets a failure as an error in place of a warning. */
  #isAwaited = false;
  readonly #closing = new AbortController();

  constructor(config: Config, warn: (text: string) => void) {
    this.#config = config;
    this.#warn = warn;
  }

  /**
   * Begins whatever a search of `catalog` will need. With `wait`, resolves only when all of it is ready, and
   * rejects if it never will be. The index of words is left until then: catalogs change often while servers start.
   */
  async prepare(catalog: Catalog, wait?: AbortSignal): Promise<void> {
    this.#isAwaited ||= wait !== undefined;
    const job = (await this.#semantic())?.follow(catalog.tools);
    if (!wait) return;
    await catalog.index();
    if (job) await waitAtMost(job.ended, Number.POSITIVE_INFINITY, wait);
    this.#isAwaited = false;
    wait.throwIfAborted();
    if (this.#failure) throw this.#failure;
  }

  /** Builds the index of words while the model thinks, so that its first search need not wait for that. */
  anticipate(catalog: Catalog): void {
    if (catalog.pending.length === 0) setTimeout(() => void catalog.index(this.#closing.signal), HEAD_START_MS).unref();
  }

  async search(catalog: Catalog, query: string, limit: number): Promise<Found> {
    const wording = wordingOf(query);
    if (!wording) return search(catalog, query, limit);
    const similarities = await this.#ready(catalog, wording);
    const found = search(catalog, query, limit, similarities);
    if (similarities || !this.#config.ranking.semantic) return found;
    return { ...found, remark: this.#failure ? UNAVAILABLE : NOT_READY };
  }

  /** The tools that `prompt` very likely needs. */
  async foresee(catalog: Catalog, prompt: string): Promise<Tool[]> {
    const wording = wordingOf(prompt);
    if (!wording) return [];
    const similarities = await this.#ready(catalog, wording);
    return confidentAmong(catalog.ranker.rank(wording, [], similarities));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await (await this.#meanings)?.close();
  }

  /** Builds the index of words, and gives the similarities if they can be had. */
  async #ready(catalog: Catalog, wording: string): Promise<Float32Array | undefined> {
    const asked = this.#semantic()?.then((meanings) => meanings?.similarities(catalog.tools, wording));
    await catalog.index();
    return asked;
  }

  #semantic(): Promise<Meanings | undefined> | undefined {
    const source = this.#config.ranking.semantic;
    if (source && !this.#closing.signal.aborted)
      this.#meanings ??= this.#start(source).catch((error: Error) => this.#fail(error));
    return this.#meanings;
  }

  async #start(source: ModelSource): Promise<Meanings> {
    const [{ missingRuntime }, { Meanings }] = await Promise.all([
      import('../semantic/runtime.ts'),
      import('../semantic/meanings.ts'),
    ]);
    const missing = missingRuntime(this.#config.folders.data);
    if (missing) throw new UsageError(missing);
    const onFailure = (message: string): void => this.#fail(new Error(message));
    return new Meanings(source, this.#config, { onNote: this.#warn, onFailure });
  }

  #fail(failure: Error): undefined {
    if (this.#isAwaited) this.#failure = failure;
    else {
      this.#warn(`Semantic search is off. ${failure.message}`);
      const Kind = failure instanceof UsageError ? UsageError : Error;
      this.#failure = new Kind('Stopped, since semantic search was asked for and is off.');
    }
  }
}
