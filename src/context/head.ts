// When the prefix of the requests must change, and what the new head then holds.
import { isDeepStrictEqual } from 'node:util';
import type { Catalog } from '../catalog/catalog.ts';
import { fullNameOf } from '../catalog/names.ts';
import type { Entry, Head, HeadReason } from '../core/entry.ts';
import type { Definition } from '../core/tool.ts';
import { fitDefinitions } from './abridge.ts';
import { type History, recentlyCalled } from './history.ts';
import { imagesToOmit } from './images.ts';

const KEPT_BY_COMPACTION = 5;

/** What the head would hold if it were written now, with nothing carried over. */
export type Wanted = Pick<Head, 'model' | 'system' | 'delivery' | 'overflowed' | 'tools'>;

/** A reason for a new head that cannot be seen from the log and the catalog. */
export interface Change extends Pick<Head, 'summary' | 'usage'> {
  reason: HeadReason;
  add?: readonly Definition[];
  /** By the names that the model calls. */
  drop?: readonly string[];
  overflowed?: true;
}

export interface Outlook {
  entries: readonly Entry[];
  history: History;
  catalog: Catalog;
  wanted: Wanted;
  /** The tokens that may be carried through a compaction. */
  keptTokens: number;
  /** Whether a tool that was loaded may no longer be shown. */
  isWithdrawn(definition: Definition): boolean;
}

/** The head to write, or `undefined` if the last one still serves. */
export function nextHead(outlook: Outlook, change?: Change): Head | undefined {
  const { history, wanted } = outlook;
  const compacts = change?.summary !== undefined;
  const omittedImages = compacts ? 0 : imagesToOmit(history.live, history.head?.omittedImages ?? 0);
  const reason =
    change?.reason ?? whyChange(outlook) ?? (omittedImages > (history.head?.omittedImages ?? 0) ? 'images' : undefined);
  if (!reason) return undefined;

  const searchCameOn = wanted.delivery !== null && history.head?.delivery === null;
  const carried =
    compacts || searchCameOn ? recent(outlook) : [...history.loaded.values()].map((old) => current(old, outlook));
  const gone = new Set([...wanted.tools.map(({ name }) => name), ...(change?.drop ?? [])]);
  const kept = new Map([...carried, ...(change?.add ?? [])].map((definition) => [definition.name, definition]));
  return {
    type: 'head',
    reason,
    ...wanted,
    kept: [...kept.values()].filter((definition) => !gone.has(definition.name) && !outlook.isWithdrawn(definition)),
    omittedImages,
    ...(compacts ? { summary: change.summary, usage: change.usage } : {}),
  };
}

function whyChange(outlook: Outlook): HeadReason | undefined {
  const { history, wanted, isWithdrawn } = outlook;
  const { head, loaded } = history;
  if (!head) return 'start';
  if (head.model !== wanted.model) return 'model';
  if (head.delivery !== wanted.delivery) return 'search';
  if (head.system !== wanted.system) return 'system';
  const builtIn = (tools: Definition[]): Definition[] => tools.filter(({ origin }) => !origin);
  if (!isDeepStrictEqual(builtIn(head.tools), builtIn(wanted.tools))) return 'tools';
  const old = [...loaded.values()];
  if (wanted.tools.some(({ name, origin }) => origin && !loaded.has(name)) || old.some(isWithdrawn)) return 'tools';
  return old.some((definition) => current(definition, outlook) !== definition) ? 'schema' : undefined;
}

/** The live definition if it has changed. The tool of a server that is away keeps its old one. */
function current(old: Definition, { catalog }: Outlook): Definition {
  const live = catalog.get(old.name)?.definition;
  return !live || old.abridged || live === old || isDeepStrictEqual(live, old) ? old : live;
}

function recent({ entries, history, catalog, keptTokens }: Outlook): Definition[] {
  const loaded = new Map(
    [...history.loaded.values()].flatMap((old) => (old.origin ? [[fullNameOf(old.origin), old]] : [])),
  );
  const called = recentlyCalled(entries).flatMap((name) => catalog.get(name)?.definition ?? loaded.get(name) ?? []);
  return fitDefinitions(called.slice(0, KEPT_BY_COMPACTION), keptTokens);
}
