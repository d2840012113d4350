// Keeps one server running: starts it, and restarts it with back-off when it goes away.
import type { JsonObject } from '../core/json.ts';
import type { ServerConfig, ServerState } from '../core/server.ts';
import type { RunContext } from '../core/tool.ts';
import { unlessAborted, within } from '../core/waiting.ts';
import { openChannel } from './channels.ts';
import type { Host } from './host.ts';
import { type Asking, Link } from './link.ts';
import { Listing } from './listing.ts';
import { callResourceTool } from './resources.ts';
import { TokenFile } from './token-file.ts';
import { brokeOff, describeTrouble, isTimeout, PastLimit, SignInNeeded, wasNotReceived } from './trouble.ts';

const RESTART_DELAYS_MS = [200, 1000, 4000, 15_000, 30_000];
/** A server that ran for this long starts its back-off afresh. */
const STEADY_MS = 60_000;
const LINGER_MS = 1000;
const NOTHING = { tools: [], leftOut: [], instructions: '', prompts: [], cached: false, error: undefined };

export class Supervisor {
  readonly config: ServerConfig;
  readonly #host: Host;
  readonly #onChange: () => void;
  readonly #listing: Listing;
  #state: ServerState;
  #link: Link | undefined;
  #opening: Promise<void> | undefined;
  #failures = 0;
  #restart: NodeJS.Timeout | undefined;

  constructor(config: ServerConfig, host: Host, onChange: () => void) {
    const { name, endpoint, alwaysLoad, disabled } = config;
    this.config = config;
    this.#host = host;
    this.#onChange = onChange;
    this.#listing = new Listing(config, host, {
      state: () => this.#state,
      settledLink: async () => this.#opening?.then(() => this.#link),
      isLive: (link) => link === this.#link,
      publish: (change) => this.#publish(change),
    });
    // Its tokens are secrets from the start, even if it is never called.
    if ('url' in endpoint) new TokenFile(name, endpoint, host).read();
    this.#state = { name, alwaysLoad, status: disabled ? 'disabled' : 'pending', ...NOTHING };
  }

  get state(): ServerState {
    return this.#state;
  }

  get isRelisting(): boolean {
    return this.#listing.isChanging;
  }

  /** Takes what the cache knows of the server, and says whether to connect all the same. */
  recall(): boolean {
    const ageMs = this.#state.status === 'disabled' ? undefined : this.#listing.recall();
    const isDue = (ageMs ?? 0) >= (this.#host.config.mcp.cache?.refreshAfterMs ?? 0);
    return ageMs === undefined || (isDue && this.config.endpoint.type !== 'stdio');
  }

  /** Drops its entry in the discovery cache. */
  forgetOffer(): void {
    this.#listing.forget();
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
    await this.#stop(this.#listing.saved());
  }

  fail(error: string): void {
    void this.#stop();
    this.#giveUp('failed', error);
  }

  call(tool: string, input: JsonObject, context: RunContext): Promise<JsonObject> {
    return this.use(context, (link, asking) =>
      this.#listing.resourceTools.includes(tool)
        ? callResourceTool(link, tool, input, asking)
        : link.call(tool, input, asking),
    );
  }

  /** Does `work` on a live link. It is tried a second time only if the server cannot have received the first. */
  async use<T>(context: RunContext, work: (link: Link, asking: Asking) => Promise<T>, again = true): Promise<T> {
    await unlessAborted(this.connect(), context.signal);
    context.signal.throwIfAborted();
    const link = this.#link;
    if (!link)
      throw new Error(`The server ${this.config.name} is not available: ${this.#state.error ?? 'it is disabled'}`);
    const timeoutMs = this.config.callTimeoutMs ?? this.#host.config.mcp.callTimeoutMs;
    try {
      const result = await work(link, { ...context, timeoutMs });
      this.#failures = 0;
      return result;
    } catch (error) {
      if (error instanceof SignInNeeded && link === this.#link) {
        this.#abandon(link);
        this.#giveUp('needs-auth', error.message);
      }
      if (!again || !wasNotReceived(error)) throw new Error(await this.#explain(link, error, timeoutMs));
      this.#abandon(link);
      return this.use(context, work, false);
    }
  }

  /** Other requests on the link are about to be refused too, and must not be cut off before they hear it. */
  #abandon(link: Link): void {
    if (this.#link !== link) return;
    this.#link = undefined;
    setTimeout(() => void link.close(), LINGER_MS).unref();
  }

  async #explain(link: Link, error: unknown, timeoutMs: number): Promise<string> {
    if (isTimeout(error))
      return `No answer came in ${timeoutMs / 1000} s (MCP_TOOL_TIMEOUT), so the call was cancelled.`;
    const lost = await Promise.race([link.channel.lost, undefined]);
    if (lost === undefined && !brokeOff(error)) return this.#describe(error);
    const trouble = this.#describe(lost ?? error, link);
    return `The server ${this.config.name} stopped during the call, which may or may not have taken effect: ${trouble}`;
  }

  async #open(): Promise<void> {
    const timeoutMs = this.#host.config.mcp.startTimeoutMs;
    let link: Link | undefined;
    try {
      const opening = new Link(this.config.name, openChannel(this.config, this.#host), this.#host, () =>
        this.#listing.relist(),
      );
      link = this.#link = opening;
      const died = link.channel.lost.then((reason) => Promise.reject(new Error(reason)));
      const listed = link.open(timeoutMs * 2).then(() => this.#listing.list(opening));
      const done = Promise.race([listed, died]).then(() => true);
      if (!(await within(done, timeoutMs)))
        throw new PastLimit(`it did not start and list its tools in ${timeoutMs / 1000} s (MCP_TIMEOUT)`);
      void this.#watch(link);
    } catch (error) {
      if (link !== this.#link) return;
      void this.#stop();
      if (link?.channel.needsSignIn) return this.#giveUp('needs-auth', new SignInNeeded(this.config.name).message);
      this.#giveUp('failed', this.#describe(error, link));
      if (link && !(error instanceof PastLimit) && !isTimeout(error)) this.#scheduleRestart();
    }
  }

  /** The next run must not take from the cache that the server works. */
  #giveUp(status: 'failed' | 'needs-auth', error: string): void {
    this.#listing.forget();
    this.#publish({ ...NOTHING, status, error });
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

  async #stop(after?: Promise<void>): Promise<void> {
    const link = this.#link;
    clearTimeout(this.#restart);
    this.#link = undefined;
    if (after) await after;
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
