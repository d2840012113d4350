// What the user does to the set of loaded tools. Each method returns a sentence on what came of it.
import type { Journal } from '../agent/journal.ts';
import { fullNameOf } from '../catalog/names.ts';
import { miss } from '../catalog/search.ts';
import type { Store } from '../config/store.ts';
import { allowanceOf } from '../context/allowance.ts';
import { chooseUpFront } from '../context/up-front.ts';
import { UsageError } from '../core/errors.ts';
import { compact, count, someOf } from '../core/text.ts';
import { sum } from '../core/tokens.ts';
import type { Origin, Tool } from '../core/tool.ts';
import { matchesGlob } from '../permissions/names.ts';
import { type Status, statusOf } from './status.ts';

export class Loadout {
  readonly #journal: Journal;
  readonly #store: Store;
  readonly #onChange: () => void;

  constructor(journal: Journal, store: Store, onChange: () => void) {
    this.#journal = journal;
    this.#store = store;
    this.#onChange = onChange;
  }

  load(patterns: readonly string[]): string {
    const { loaded } = this.#status;
    const tools = this.#fitting(this.#match(patterns).filter(({ definition }) => !loaded.has(definition.name)));
    if (tools.length === 0) return 'Already loaded.';
    this.#journal.change({ reason: 'load', add: tools.map(({ definition }) => definition) });
    return `Loaded ${describe(tools)} (~${compact(sum(tools, ({ tokens }) => tokens))} tokens).`;
  }

  unload(patterns: readonly string[]): string {
    const { loaded, decision, catalog, pins, profile } = this.#status;
    if (!decision.delivery) throw new UsageError(`Tool search is off (${decision.reason}), so every tool is sent.`);
    const named = [...loaded.values()].flatMap(({ name, origin }) =>
      origin && patterns.some((pattern) => pattern === name || covers(pattern, origin)) ? [{ name, ...origin }] : [],
    );
    if (named.length === 0) throw new UsageError(`No loaded tool matches ${patterns.join(' ')}.`);
    const fixed = new Set(
      chooseUpFront(catalog, pins, allowanceOf(profile)).tools.map(({ definition }) => definition.name),
    );
    const [staying, going] = [
      named.filter(({ name }) => fixed.has(name)),
      named.filter(({ name }) => !fixed.has(name)),
    ];
    if (going.length > 0) this.#journal.change({ reason: 'unload', drop: going.map(({ name }) => name) });
    const sentences = [
      going.length > 0 && `Unloaded ${describe(going)}.`,
      staying.length > 0 && `Pinned or always loaded, so kept: ${describe(staying)}.`,
    ];
    return sentences.filter(Boolean).join(' ');
  }

  pin(patterns: readonly string[]): string {
    const { loaded } = this.#status;
    const tools = this.#match(patterns);
    this.#fitting(tools.filter(({ definition }) => !loaded.has(definition.name)));
    this.#setPins((pins) => [...new Set([...pins, ...tools.map(({ fullName }) => fullName)])]);
    return `Pinned ${describe(tools)}, for this session and later ones.`;
  }

  unpin(patterns: readonly string[]): string {
    const { catalog, pins } = this.#status;
    const going = pins.filter((pin) =>
      patterns.some((pattern) => matchesGlob(pattern, pin) || covers(pattern, catalog.get(pin))),
    );
    if (going.length === 0) throw new UsageError(`No pin matches ${patterns.join(' ')}.`);
    this.#setPins((all) => all.filter((pin) => !going.includes(pin)));
    return `Unpinned ${someOf(going, 5)}.`;
  }

  get #status(): Status {
    return statusOf(this.#journal.situation, 'default');
  }

  #match(patterns: readonly string[]): Tool[] {
    const { catalog } = this.#journal.situation;
    const matching = patterns.flatMap((pattern) => {
      const tools = [...catalog.named(pattern), ...catalog.tools.filter((tool) => covers(pattern, tool))];
      if (tools.length === 0) throw new UsageError(miss(catalog, `No tool matches ${pattern}.`, pattern));
      return tools;
    });
    return [...new Set(matching)];
  }

  #fitting(tools: Tool[]): Tool[] {
    const { profile, budget } = this.#status;
    const [cost, room] = [sum(tools, ({ tokens }) => tokens), allowanceOf(profile).request - budget.total];
    if (cost > room)
      throw new UsageError(
        `${count(tools.length, 'tool')} would take ~${compact(cost)} tokens, and there is room for ${compact(Math.max(0, room))}.`,
      );
    return tools;
  }

  #setPins(change: (pins: string[]) => string[]): void {
    this.#store.update((user) => {
      user.pins = change(user.pins);
    });
    this.#onChange();
  }
}

/** A pattern is a glob over the full name, `server/tool`, the short name or the server's. */
function covers(pattern: string, origin: Origin | undefined): boolean {
  const names = origin
    ? [fullNameOf(origin), `${origin.server}/${origin.tool}`, origin.tool, origin.server, `mcp__${origin.server}`]
    : [];
  return names.some((name) => matchesGlob(pattern, name));
}

function describe(tools: readonly Origin[]): string {
  return someOf(tools.map(fullNameOf), 5);
}
