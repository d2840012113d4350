// The discovery cache: what a server offered last time, so that it need not start until it is called.
// A file is a header line and then the listing. Anything that is wrong with it makes it a miss.

import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { digest, parseJson, stringifyJson } from '../platform/json.ts';
import { VERSION } from '../platform/version.ts';
import { writeWholeFile } from '../platform/write.ts';
import type { Config } from '../types/config.ts';
import type { ServerConfig, ServerState } from '../types/servers.ts';

const headerSchema = z.object({
  version: z.literal(1),
  release: z.literal(VERSION),
  savedAt: z.number(),
  sha256: z.string(),
});

export interface ServerListing extends Pick<ServerState, 'tools' | 'leftOut' | 'instructions' | 'prompts'> {
  /** The names of the tools that stand for its resources. */
  resourceTools: string[];
}

export class DiscoveryCache {
  readonly #path: string;
  readonly #validMs: number;

  private constructor(path: string, validMs: number) {
    this.#path = path;
    this.#validMs = validMs;
  }

  /** The entry of `server`, if the cache has anything to save it. */
  static of(
    { name, endpoint, alwaysLoad, callTimeoutMs }: ServerConfig,
    { mcp, folders }: Config,
  ): DiscoveryCache | undefined {
    if (endpoint.type === 'sdk' || endpoint.type === 'invalid') return undefined;
    const startedIn = endpoint.type === 'stdio' || endpoint.headersHelper ? folders.cwd : '';
    const key = digest([name, endpoint, alwaysLoad, callTimeoutMs, startedIn, mcp.descriptionLength]);
    return new DiscoveryCache(join(folders.data, 'discovery', `${key}.jsonl`), mcp.cache.validMs);
  }

  read(): { listing: ServerListing; ageMs: number } | undefined {
    try {
      const bytes = readFileSync(this.#path);
      const split = bytes.indexOf('\n') + 1;
      const header = headerSchema.parse(JSON.parse(bytes.toString('utf8', 0, split)));
      const [body, ageMs] = [bytes.subarray(split), Date.now() - header.savedAt];
      if (ageMs < 0 || ageMs >= this.#validMs || sha256(body) !== header.sha256) return undefined;
      return { listing: parseJson(body.toString()) as ServerListing, ageMs };
    } catch {
      return undefined;
    }
  }

  /** Whether it was saved. */
  write(listing: ServerListing): boolean {
    const body = `${stringifyJson(listing)}\n`;
    const header = { version: 1, release: VERSION, savedAt: Date.now(), sha256: sha256(body) };
    try {
      writeWholeFile(this.#path, `${JSON.stringify(header)}\n${body}`, { isPrivate: true, flush: false });
      return true;
    } catch {
      return false; // The next run starts the server, as it would without a cache.
    }
  }

  remove(): void {
    try {
      rmSync(this.#path, { force: true });
    } catch {
      // It lapses by its age.
    }
  }
}

function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}
