// Finds what makes the tools of a catalog hard to find, or costly to load.
import { setImmediate as pause } from 'node:timers/promises';
import type { Catalog } from '../catalog/catalog.ts';
import { labelOf } from '../catalog/label.ts';
import { areNearDuplicates, checkServer, checkTool, type Expectations } from '../catalog/lint-checks.ts';
import { type Problem, REMEDIES } from '../catalog/lint-rules.ts';
import { DEFAULT_RESULTS } from '../catalog/search.ts';
import { partsOf, termsOf } from '../catalog/words.ts';
import { cut } from '../core/text.ts';
import type { Origin, Tool } from '../core/tool.ts';
import type { Watching } from './evaluation.ts';
import type { Finder } from './finder.ts';

/** Room for a heading and a sentence. */
const PURPOSE_WORDS = 20;

export interface Finding extends Problem {
  server: string;
  /** "server/name", or "server/*" for the server itself. */
  tool: string;
  /** The detail, and how to mend it. */
  message: string;
}

/** The findings, worst rule first. `finder` must have been prepared for `catalog`. */
export async function lint(
  finder: Finder,
  catalog: Catalog,
  expected: Expectations,
  { signal, onProgress }: Watching,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  function report(origin: Origin, problems: readonly Problem[]): void {
    for (const { rule, detail } of problems)
      findings.push({
        server: origin.server,
        tool: labelOf(origin),
        rule,
        detail,
        message: `${detail} ${REMEDIES[rule]}`,
      });
  }

  for (const state of catalog.servers) {
    report({ server: state.name, tool: '*' }, checkServer(state, expected));
    for (const { tool, reason } of state.leftOut)
      report({ server: state.name, tool }, [{ rule: 'left-out', detail: `It cannot be offered, because ${reason}.` }]);
  }
  for (const [done, tool] of catalog.tools.entries()) {
    await pause();
    signal.throwIfAborted();
    report(tool, [...(await checkBySearch(finder, catalog, tool)), ...checkTool(tool, expected)]);
    onProgress(done + 1);
  }
  const rules = Object.keys(REMEDIES);
  return findings.sort((a, b) => rules.indexOf(a.rule) - rules.indexOf(b.rule));
}

async function checkBySearch(finder: Finder, catalog: Catalog, tool: Tool): Promise<Problem[]> {
  const purpose = purposeOf(tool);
  const found = (await finder.search(catalog, purpose, DEFAULT_RESULTS)).matches.map((match) => match.tool);
  const twin = found.find((other) => other !== tool && areNearDuplicates(tool, other));
  const instead = found[0] ? `others first, such as ${labelOf(found[0])}` : 'nothing';
  const problems: (Problem | false)[] = [
    !found.includes(tool) && { rule: 'not-found', detail: `A search for "${cut(purpose, 60)}" finds ${instead}.` },
    twin !== undefined && { rule: 'near-duplicate', detail: `It reads the same as ${labelOf(twin)}.` },
  ];
  return problems.filter((problem) => problem !== false);
}

/** The start of its description or, failing that, its name: in plain words, so that none counts as query syntax. */
function purposeOf({ definition, tool }: Tool): string {
  const words = partsOf(definition.description).slice(0, PURPOSE_WORDS).join(' ');
  return termsOf(words).length > 0 ? words : partsOf(tool).join(' ');
}
