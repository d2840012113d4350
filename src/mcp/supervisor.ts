// Keeps one server running: starts it, follows its list, and restarts it with back-off when it goes away.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../core/json.ts';
import type { ServerConfig, ServerState } from '../core/server.ts';
import type { RunContext } from '../core/tool.ts';
import { unlessAborted, within } from '../core/waiting.ts';
import { CacheEntry } from './cache.ts';
import { openChannel } from './channels.ts';
import type { Host } from './host.ts';
import { type Asking, Link } from './link.ts';
import { askOffer, type Offer } from './offer.ts';
import { listPrompts } from './prompts.ts';
import { callResourceTool } from './resources.ts';
import { describeTrouble, isTimeout, wasNotReceived } from './trouble.ts';

const RESTART_DELAYS_MS = [200, 1000, 4000, 15_000, 30_000];
/** A server that ran for this long starts its back-off afresh. */
const STEADY_MS = 60_000;
const BETWEEN_LISTINGS_MS = 200;
const LINGER_MS = 1000;
const NOTHING = { tools: [], leftOut: [], instructions: '', prompts: [], cached: false, error: undefined };

class StartTimeout extends Error {}

export class Supervisor {
  readonly config: ServerConfig;
  readonly #host: Host;
  readonly #onChange: () => void;
  readonly #cache: CacheEntry | undefined;
  #state: ServerState;
  #resourceTools: string[] = [];
  #link: Link | undefined;
  #opening: Promise<void> | undefined;
  /** Notifications of a changed list that no finished listing has answered. */
  #changes = 0;
  #failures = 0;
  #restart: NodeJS.Timeout | undefined;

  constructor(config: ServerConfig, host: Host, onChange: () => void) {
    const { name, alwaysLoad, disabled } = config;
    this.config = config;
    this.#host = host;
    this.#onChange = onChange;
    this.#cache = CacheEntry.of(config, host.config);
    this.#state = { name, alwaysLoad, status: disabled ? 'disabled' : 'pending', ...NOTHING };
  }

  get state(): ServerState {
    return this.#state;
  }

  get isRelisting(): boolean {
    return this.#changes > 0;
  }

  /** Connects in the background, unless the cache can answer for the server. */
  start(): void {
    const cached = this.#state.status === 'disabled' ? undefined : this.#cache?.read();
    if (cached) this.#accept(cached.offer, true);
    const isDue = cached && cached.ageMs > (this.#host.config.mcp.cache?.refreshAfterMs ?? 0);
    if (!cached || (isDue && this.config.endpoint.type !== 'stdio')) void this.connect();
  }

  /** Starts the server unless it runs or is disabled. Resolves, whatever came of it, when the attempt is over. */
  connect(): Promise<void> {
    clearTimeout(this.#restart);
    if (this.#state.status !== 'disabled' && !this.#link) this.#opening = this.#open();
    return this.#opening ?? Promise.resolve();
  }

  async restart(): Promise<void> {
    this.#publish({ status: 'pending', error: undefined });
    await this.#stop();
    this.#failures = 0;
    await this.connect();
  }

  async disable(): Promise<void> {
    this.#publish({ ...NOTHING, status: 'disabled' });
    await this.#stop();
  }

  fail(error: string): void {
    void this.#stop();
    this.#publish({ ...NOTHING, status: 'failed', error });
  }

  call(tool: string, input: JsonObject, context: RunContext): Promise<JsonObject> {
    return this.use(context, (link, asking) =>
      this.#resourceTools.includes(tool) ? callResourceTool(link, tool, input, asking) : link.call(tool, input, asking),
    );
  }

  /** Does `work` on a live link. It is tried a second time only if the server cannot have received the first. */
  async use<T>(context: RunContext, work: (link: Link, asking: Asking) => Promise<T>, again = true): Promise<T> {
    await unlessAborted(this.connect(), context.signal);
    context.signal.throwIfAborted();
    const link = this.#link;
    if (!link) throw new Error(`The server ${this.config.name} is not connected.`);
    const timeoutMs = this.config.callTimeoutMs ?? this.#host.config.mcp.callTimeoutMs;
    try {
      const result = await work(link, { ...context, timeoutMs });
      this.#failures = 0;
      return result;
    } catch (error) {
      if (!again || !wasNotReceived(error)) throw new Error(await this.#explain(link, error, timeoutMs));
      this.#abandon(link);
      return this.use(context, work, false);
    }
  }

  /** Other requests on the link are about to be refused too, and must not be cut off before they hear it. */
  #abandon(link: Link): void {
    if (this.#link !== link) return;
    this.#link = undefined;
    void sleep(LINGER_MS).then(() => link.close());
  }

  async #explain(link: Link, error: unknown, timeoutMs: number): Promise<string> {
    if (isTimeout(error))
      return `No answer came in ${timeoutMs / 1000} s (MCP_TOOL_TIMEOUT), so the call was cancelled.`;
    const lost = await Promise.race([link.channel.lost, undefined]);
    if (lost === undefined) return this.#describe(error);
    const trouble = this.#describe(lost, link);
    return `The server ${this.config.name} stopped during the call, which may or may not have taken effect: ${trouble}`;
  }

  async #open(): Promise<void> {
    const timeoutMs = this.#host.config.mcp.startTimeoutMs;
    let link: Link | undefined;
    try {
      const opening = new Link(this.config.name, openChannel(this.config, this.#host), this.#host, () =>
        this.#relist(),
      );
      link = this.#link = opening;
      const died = link.channel.lost.then((reason) => Promise.reject(new Error(reason)));
      const listed = link.open(timeoutMs * 2).then(() => this.#list(opening));
      if (
        !(await within(
          Promise.race([listed, died]).then(() => true),
          timeoutMs,
        ))
      )
        throw new StartTimeout(`it did not start and list its tools in ${timeoutMs / 1000} s (MCP_TIMEOUT)`);
      void this.#watch(link);
    } catch (error) {
      if (link !== this.#link) return;
      this.fail(this.#describe(error, link));
      if (link && !(error instanceof StartTimeout)) this.#scheduleRestart();
    }
  }

  async #list(link: Link): Promise<void> {
    const offer = { ...(await askOffer(this.config.name, link, this.#host)), prompts: this.#state.prompts };
    if (link !== this.#link) return;
    this.#accept(offer, false);
    void listPrompts(link, { timeoutMs: this.#host.config.mcp.startTimeoutMs }).then((listed) => {
      const prompts = this.#host.scrubber.json(listed);
      this.#cache?.write({ ...offer, prompts });
      if (link === this.#link && !isDeepStrictEqual(prompts, this.#state.prompts)) this.#publish({ prompts });
    });
  }

  #accept({ resourceTools, ...offer }: Offer, cached: boolean): void {
    const allowed = offer.tools.filter((tool) => !this.#host.isDenied(tool));
    // The same array keeps the search index.
    const tools = isDeepStrictEqual(allowed, this.#state.tools) ? this.#state.tools : allowed;
    this.#resourceTools = resourceTools;
    this.#publish({ ...offer, tools, cached, status: 'connected', error: undefined });
  }

  /** However many notifications come, one listing is under way at a time. If it fails, the old list stays. */
  async #relist(): Promise<void> {
    if (this.#changes++ > 0) return;
    await this.#opening;
    while (this.#changes > 0) {
      const answered = this.#changes;
      if (this.#link) await this.#list(this.#link).catch(() => {});
      if (this.#changes > answered) await sleep(BETWEEN_LISTINGS_MS);
      this.#changes -= answered;
    }
    this.#onChange();
  }

  async #watch(link: Link): Promise<void> {
    const since = performance.now();
    const reason = await link.channel.lost;
    if (link !== this.#link) return;
    void this.#stop();
    if (performance.now() - since > STEADY_MS) this.#failures = 0;
    const error = this.#describe(reason, link);
    if (this.#scheduleRestart()) this.#publish({ status: 'pending', error });
    else this.fail(error);
  }

  #scheduleRestart(): boolean {
    const delay = RESTART_DELAYS_MS[this.#failures++];
    if (delay !== undefined) this.#restart = setTimeout(() => void this.connect(), delay);
    return delay !== undefined;
  }

  async #stop(): Promise<void> {
    const link = this.#link;
    clearTimeout(this.#restart);
    this.#link = undefined;
    await link?.close();
  }

  #describe(error: unknown, link?: Link): string {
    return describeTrouble(error, link?.channel.lastWords() ?? '', this.#host.scrubber.with(this.config.privateValues));
  }

  #publish(change: Partial<ServerState>): void {
    this.#state = { ...this.#state, ...change };
    this.#onChange();
  }
}
