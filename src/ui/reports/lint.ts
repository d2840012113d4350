// The findings of `lint`, by rule: how to mend them, where they are, and a few examples.
import { type LintRule, REMEDIES } from '../../catalog/lint-rules.ts';
import { count, someOf } from '../../core/text.ts';
import type { Finding } from '../../sdk/lint.ts';
import { fit, paint } from '../style.ts';

const EXAMPLES = 3;
/** So few that none need be left out. */
const FEW = 25;
const LONGEST_LINE = 400;

export function lintReport(findings: readonly Finding[], tools: number, listsAll: boolean): string {
  if (findings.length === 0) return `No findings in ${count(tools, 'tool')}.`;
  const isWhole = listsAll || findings.length <= FEW;
  const sections = [...groupBy(findings, ({ rule }) => rule)].map(([rule, own]) => section(rule, own, isWhole));
  const total = `${count(findings.length, 'finding')} in ${count(tools, 'tool')}.`;
  return [...sections, isWhole ? total : `${total} --verbose or --json lists them all.`].join('\n\n');
}

function section(rule: LintRule, findings: readonly Finding[], isWhole: boolean): string {
  const servers = [...groupBy(findings, ({ server }) => server)].sort(([, a], [, b]) => b.length - a.length);
  const tally = servers.map(([server, own]) => `${fit(server, 40)} ${own.length}`);
  // One from each of the worst servers, before a second from any.
  const examples = Array.from({ length: EXAMPLES }, (_, turn) => servers.flatMap(([, own]) => own[turn] ?? [])).flat();
  return [
    `${paint.bold.yellow(rule)}  ${count(findings.length, 'finding')}  ${paint.dim(someOf(tally, 4))}`,
    `  ${paint.cyan(REMEDIES[rule])}`,
    ...(isWhole ? findings : examples.slice(0, EXAMPLES)).map(
      ({ tool, detail }) => `  ${paint.bold(fit(tool, LONGEST_LINE))}  ${fit(detail, LONGEST_LINE)}`,
    ),
  ].join('\n');
}

function groupBy<Key>(findings: readonly Finding[], keyOf: (finding: Finding) => Key): Map<Key, Finding[]> {
  const groups = new Map<Key, Finding[]>(findings.map((finding) => [keyOf(finding), []]));
  for (const finding of findings) groups.get(keyOf(finding))?.push(finding);
  return groups;
}
