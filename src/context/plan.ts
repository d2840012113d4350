// The context manager's one question: what must be written to the log before the next request?
import type { Catalog } from '../catalog/catalog.ts';
import { spellingsOf } from '../catalog/names.ts';
import type { Config } from '../core/config.ts';
import type { Delivery, Entry, Head, Notice } from '../core/entry.ts';
import { compact } from '../core/text.ts';
import type { Definition } from '../core/tool.ts';
import type { ModelProfile } from '../model/profile.ts';
import type { Policy } from '../permissions/policy.ts';
import { allowanceOf } from './allowance.ts';
import { type Decision, decide, roomForTools } from './decision.ts';
import { type Change, nextHead } from './head.ts';
import { historyOf } from './history.ts';
import { projectNotice, serverNotice } from './notice.ts';
import { systemText } from './system.ts';
import { chooseUpFront } from './up-front.ts';

export interface Situation {
  config: Config;
  profile: ModelProfile;
  policy: Policy;
  catalog: Catalog;
  entries: readonly Entry[];
  pins: readonly string[];
  portable: boolean;
  builtIns(delivery: Delivery, previous: Head | undefined): Definition[];
}

export interface Plan {
  decision: Decision;
  head: Head | undefined;
  notices: Notice[];
  warnings: string[];
  /** Why no request can be sent. */
  problem: string | undefined;
}

export function plan(situation: Situation, change?: Change): Plan {
  const { config, profile, policy, catalog, entries, pins, portable } = situation;
  const history = historyOf(entries);
  const allowance = allowanceOf(profile);
  // A head that no request has followed was only a guess, made while servers were connecting.
  const settled = entries.some(({ type }) => type === 'user') ? history.head : undefined;
  const previous = settled && { ...settled, overflowed: settled.overflowed && settled.model === profile.id };
  const decision = decide({
    search: { ...config.search, portable },
    api: config.api,
    profile,
    deniedIn: policy.hiding('ToolSearch')?.source,
    toolTokens: catalog.tokens,
    previous: change?.overflowed ? { delivery: null, overflowed: true } : previous,
  });
  const { delivery, overflowed } = decision;
  const upFront = delivery ? chooseUpFront(catalog, pins, allowance) : { tools: catalog.tools, warnings: [] };
  const tools = [...situation.builtIns(delivery, history.head), ...upFront.tools.map(({ definition }) => definition)];

  const isWithdrawn = ({ name, origin }: Definition): boolean =>
    origin !== undefined &&
    !catalog.get(name) &&
    (catalog.server(origin.server)?.status === 'disabled' ||
      policy.hiding({ ...origin, spellings: spellingsOf(origin) }) !== undefined);
  const wanted = { model: profile.id, system: systemText(config, delivery), delivery, overflowed, tools };
  const head = nextHead({ entries, history, catalog, wanted, keptTokens: allowance.kept, isWithdrawn }, change);

  const after = head ? historyOf([...entries, head]) : history;
  const notices = [
    projectNotice(after, config.projectInstructions, allowance),
    serverNotice({ history: after, catalog, allowance, descriptionLength: config.mcp.descriptionLength }),
  ];
  return {
    decision,
    head,
    notices: notices.filter((notice) => notice !== undefined),
    warnings: [...upFront.warnings, ...(overflowed ? [`Tool search turned itself on (${decision.reason}).`] : [])],
    problem: !delivery && catalog.tokens > roomForTools(profile) ? describeMisfit(situation, decision) : undefined,
  };
}

function describeMisfit({ catalog, profile }: Situation, { reason }: Decision): string {
  const largest = catalog.servers.toSorted((a, b) => b.tools.length - a.tools.length)[0]?.name;
  return [
    `The tool definitions take ~${compact(catalog.tokens)} tokens, which do not fit the ${compact(profile.window)} window of ${profile.id},`,
    `and tool search is off (${reason}). Turn it on (with --portable if the endpoint lacks it), leave servers out`,
    `(--disallowedTools mcp__${largest}), or choose a larger window (--model, --context-window).`,
  ].join(' ');
}
