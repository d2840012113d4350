// The state of a session as the next request would find it.
import type { Catalog } from '../catalog/catalog.ts';
import { type Budget, budgetOf } from '../context/budget.ts';
import type { Decision } from '../context/decision.ts';
import { historyOf } from '../context/history.ts';
import { plan, type Situation } from '../context/plan.ts';
import type { PermissionMode } from '../core/config.ts';
import { sum } from '../core/tokens.ts';
import type { Definition, Tool } from '../core/tool.ts';
import type { ModelProfile } from '../model/profile.ts';

const FEW_TOOLS = 10;

export interface Status {
  decision: Decision;
  profile: ModelProfile;
  mode: PermissionMode;
  budget: Budget;
  catalog: Catalog;
  pins: readonly string[];
  /** By the names that the model calls. It may hold tools whose server is gone. */
  loaded: ReadonlyMap<string, Definition>;
  deferred: readonly Tool[];
  /** The tokens that each request would take besides, with every definition in it. */
  saved: number;
  /** What stands in the way of a request, or else what might serve the user better. */
  advice: string | undefined;
}

export function statusOf(situation: Situation, mode: PermissionMode): Status {
  const { catalog, profile, pins } = situation;
  const { decision, head, notices, problem } = plan(situation);
  const entries = [...situation.entries, ...(head ? [head] : []), ...notices];
  const { loaded } = historyOf(entries);
  const budget = budgetOf(entries);
  const deferred = catalog.tools.filter(({ definition }) => !loaded.has(definition.name));
  const saved = Math.max(0, sum(deferred, ({ tokens }) => tokens) - budget.introductions);
  const advice = problem ?? suggest(decision, situation);
  return { decision, profile, mode, budget, catalog, pins, loaded, deferred, saved, advice };
}

function suggest({ delivery, forbidden }: Decision, { catalog, config }: Situation): string | undefined {
  if (forbidden || config.search.setting.kind === 'auto' || catalog.pending.length > 0) return undefined;
  if (catalog.tools.length === 0) return undefined;
  const hasFew = catalog.tools.length < FEW_TOOLS;
  if (delivery && hasFew)
    return 'With so few tools, ENABLE_TOOL_SEARCH=auto would send them up front and save the search round trip.';
  return delivery || hasFew ? undefined : '--portable turns search on with any endpoint and model.';
}
