// The one search, which the model, the user and the gateway all get.
import type { Catalog } from '../catalog/catalog.ts';
import { type Found, search } from '../catalog/search.ts';
import type { Config } from '../core/config.ts';
import type { Tool } from '../core/tool.ts';

export class Finder {
  constructor(_config: Config, _warn: (text: string) => void) {}

  /** Begins whatever a search of `catalog` will need. With `wait`, resolves only when all of it is ready. */
  async prepare(catalog: Catalog, wait?: AbortSignal): Promise<void> {
    if (wait) await catalog.index();
  }

  async search(catalog: Catalog, query: string, limit: number): Promise<Found> {
    await catalog.index();
    return search(catalog, query, limit);
  }

  /** The tools that `prompt` very likely needs. */
  async foresee(_catalog: Catalog, _prompt: string): Promise<Tool[]> {
    return [];
  }

  async close(): Promise<void> {}
}
