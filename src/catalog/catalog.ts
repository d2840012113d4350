// An immutable snapshot of every server and its tools. Whatever is derived from it is computed on first use.
import { setImmediate as pause } from 'node:timers/promises';
import type { ServerState } from '../core/server.ts';
import { sum } from '../core/tokens.ts';
import type { Tool } from '../core/tool.ts';
import { nearestNames } from './nearest.ts';
import { Ranker } from './ranker.ts';

const MOST_ALIKE = 50;

interface Derived {
  tools: readonly Tool[];
  tokens: number;
  volunteers?: readonly Tool[];
  bySpelling?: Map<string, Tool>;
  byShortName?: Map<string, Tool[]>;
  building?: Generator<void, Ranker>;
  ranker?: Ranker;
  plainNames?: string[];
}

export class Catalog {
  readonly servers: readonly ServerState[];
  readonly #derived: Derived;

  /** If only the servers' states differ from `previous`, its indexes are kept. */
  constructor(servers: readonly ServerState[], previous?: Catalog) {
    this.servers = servers;
    const tools = servers.flatMap((server) => server.tools);
    const unchanged = previous?.tools.length === tools.length && previous.tools.every((tool, at) => tool === tools[at]);
    this.#derived = previous && unchanged ? previous.#derived : { tools, tokens: sum(tools, (tool) => tool.tokens) };
  }

  get tools(): readonly Tool[] {
    return this.#derived.tools;
  }

  /** What all the definitions would cost if they were sent. */
  get tokens(): number {
    return this.#derived.tokens;
  }

  /** The tools that ask to be always loaded. */
  get volunteers(): readonly Tool[] {
    this.#derived.volunteers ??= this.tools.filter((tool) => tool.asksAlwaysLoad);
    return this.#derived.volunteers;
  }

  get ranker(): Ranker {
    while (!this.#derived.ranker) this.#buildOn();
    return this.#derived.ranker;
  }

  /** Builds the ranker with pauses, so that a chat keeps taking keys meanwhile. An abort keeps the work so far. */
  async index(signal?: AbortSignal): Promise<void> {
    while (!this.#derived.ranker && !signal?.aborted) if (!this.#buildOn()) await pause();
  }

  /** The names of the servers that are still connecting. */
  get pending(): string[] {
    return this.servers.filter(({ status }) => status === 'pending').map(({ name }) => name);
  }

  server(name: string): ServerState | undefined {
    return this.servers.find((server) => server.name === name);
  }

  /** The tool with this full name or alias. */
  get(name: string): Tool | undefined {
    this.#derived.bySpelling ??= indexBySpelling(this.tools);
    return this.#derived.bySpelling.get(name);
  }

  /** The tools that go by `name`: in full, as `server/tool` or `server__tool`, or as the short name alone. */
  named(name: string): Tool[] {
    const exact = this.get(name) ?? this.get(`mcp__${name}`) ?? this.get(`mcp__${name.replace('/', '__')}`);
    if (exact) return [exact];
    this.#derived.byShortName ??= groupByShortName(this.tools);
    const alike = this.#derived.byShortName.get(name.toLowerCase()) ?? [];
    const sameCase = alike.filter((tool) => tool.tool === name);
    return sameCase.length > 0 ? sameCase : alike;
  }

  /** The tools whose full name has every word of `text`, or failing that, those whose name is like it. */
  filter(text: string): readonly Tool[] {
    const words = text
      .toLowerCase()
      .split(/[\s/*]+/)
      .filter(Boolean);
    const having = this.tools.filter(({ fullName }) => words.every((word) => fullName.toLowerCase().includes(word)));
    return having.length > 0 ? having : this.nearest(text, MOST_ALIKE);
  }

  /** The tools whose names look most like `name`, for "did you mean". */
  nearest(name: string, limit = 5): Tool[] {
    this.#derived.plainNames ??= this.tools.map(({ server, tool }) => `${server}__${tool}`.toLowerCase());
    return nearestNames(this.#derived.plainNames, name, limit).flatMap((position) => this.tools[position] ?? []);
  }

  /** Takes one step in building the ranker, and says whether it was the last. */
  #buildOn(): boolean {
    this.#derived.building ??= Ranker.build(this.servers, this.tools);
    const step = this.#derived.building.next();
    if (step.done) this.#derived.ranker = step.value;
    return step.done === true;
  }
}

/** The names that the model calls are unique, and win over any other tool's spelling. */
function indexBySpelling(tools: readonly Tool[]): Map<string, Tool> {
  const index = new Map<string, Tool>();
  for (const tool of tools)
    if (tool.spellings.length > 1) for (const spelling of tool.spellings) index.set(spelling, tool);
  for (const tool of tools) index.set(tool.definition.name, tool);
  return index;
}

function groupByShortName(tools: readonly Tool[]): Map<string, Tool[]> {
  const groups = new Map<string, Tool[]>();
  for (const tool of tools) {
    const group = groups.get(tool.tool.toLowerCase());
    if (group) group.push(tool);
    else groups.set(tool.tool.toLowerCase(), [tool]);
  }
  return groups;
}
