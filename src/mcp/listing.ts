// What is known of one server's offer: from the cache at first, then from the server, and again when it changes.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig, ServerState } from '../core/server.ts';
import { waitAtMost } from '../core/waiting.ts';
import { CacheEntry } from './cache.ts';
import type { Host } from './host.ts';
import type { Link } from './link.ts';
import { askOffer, type Offer } from './offer.ts';
import { listPrompts } from './prompts.ts';

const BETWEEN_LISTINGS_MS = 200;
/** How long the end of a short run waits for the prompts that would complete a cache entry. */
const LAST_PROMPTS_MS = 1000;

export interface Listed {
  state(): ServerState;
  /** The live link, once any attempt to connect is over. */
  settledLink(): Promise<Link | undefined>;
  isLive(link: Link): boolean;
  publish(change: Partial<ServerState>): void;
}

export class Listing {
  /** The names of the tools that stand for the server's resources. */
  resourceTools: readonly string[] = [];
  readonly #name: string;
  readonly #host: Host;
  readonly #server: Listed;
  readonly #cache: CacheEntry | undefined;
  /** Notifications of a changed list that no finished listing has answered. */
  #changes = 0;
  #latest: Offer | undefined;
  #completing: Promise<void> = Promise.resolve();

  constructor(config: ServerConfig, host: Host, server: Listed) {
    this.#name = config.name;
    this.#host = host;
    this.#server = server;
    this.#cache = CacheEntry.of(config, host.config);
  }

  get isChanging(): boolean {
    return this.#changes > 0;
  }

  /** Publishes the cache's entry, if it has a valid one, and gives its age. */
  recall(): number | undefined {
    const cached = this.#cache?.read();
    if (cached) this.#accept(cached.offer, true);
    return cached?.ageMs;
  }

  forget(): void {
    this.#latest = undefined;
    this.#cache?.remove();
  }

  async list(link: Link): Promise<void> {
    const offer = { ...(await askOffer(this.#name, link, this.#host)), prompts: this.#server.state().prompts };
    if (!this.#server.isLive(link)) return;
    this.#latest = offer;
    this.#accept(offer, false);
    this.#completing = this.#complete(offer, link);
  }

  /** However many notifications come, one listing is under way at a time. If it fails, the old list stays. */
  async relist(): Promise<void> {
    if (this.#changes++ > 0) return;
    while (this.#changes > 0) {
      const link = await this.#server.settledLink();
      const answered = this.#changes;
      if (link) await this.list(link).catch(() => {});
      if (this.#changes > answered) await sleep(BETWEEN_LISTINGS_MS);
      this.#changes -= answered;
    }
    this.#server.publish({});
  }

  async saved(): Promise<void> {
    if (this.#cache) await waitAtMost(this.#completing, LAST_PROMPTS_MS);
  }

  async #complete(offer: Offer, link: Link): Promise<void> {
    const listed = await listPrompts(link, { timeoutMs: this.#host.config.mcp.startTimeoutMs });
    if (offer !== this.#latest) return;
    const prompts = this.#host.scrubber.json(listed);
    this.#cache?.write({ ...offer, prompts });
    if (this.#server.isLive(link) && !isDeepStrictEqual(prompts, offer.prompts)) this.#server.publish({ prompts });
  }

  #accept({ resourceTools, ...offer }: Offer, cached: boolean): void {
    const before = this.#server.state().tools;
    const allowed = offer.tools.filter((tool) => !this.#host.isDenied(tool));
    // The same array keeps the search index.
    const tools = isDeepStrictEqual(allowed, before) ? before : allowed;
    const instructions = allowed.length === 0 && offer.tools.length > 0 ? '' : offer.instructions;
    this.resourceTools = resourceTools;
    this.#server.publish({ ...offer, tools, instructions, cached, status: 'connected', error: undefined });
  }
}
