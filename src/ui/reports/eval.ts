// The scores of a query file, and the queries that fared worst.
import { count, grouped } from '../../core/text.ts';
import type { Evaluation, Result } from '../../sdk/evaluation.ts';
import { fit, paint, table } from '../style.ts';

const MOST_LISTED = 10;
const NAMES = { hitAt1: 'hit@1', hitAt5: 'hit@5', recallAt5: 'recall@5', ndcgAt5: 'nDCG@5', mrr: 'MRR' } as const;

export function evalReport({ summary, results }: Evaluation, columns: number): string {
  const { queries, labelled, tools, latencyMs } = summary;
  const scores = (Object.keys(NAMES) as (keyof typeof NAMES)[]).flatMap((key) =>
    summary[key] === undefined ? [] : [[NAMES[key], summary[key].toFixed(3)]],
  );
  const latency = ['latency', `p50 ${latencyMs.p50.toFixed(1)} ms, p95 ${latencyMs.p95.toFixed(1)} ms`];
  const asked = `${grouped(queries)} ${queries === 1 ? 'query' : 'queries'}`;
  const misses = results.filter(({ measures }) => measures && measures.ndcgAt5 < 1).sort((a, b) => merit(a) - merit(b));
  const [heading, listed] =
    labelled === 0
      ? ['No line has "relevant", so nothing is scored. What was found', results]
      : ['Worst misses', misses];
  const shown = listed.length > MOST_LISTED ? ` (${MOST_LISTED} of ${listed.length}; --json has all)` : '';
  return [
    paint.bold(`${asked}, ${grouped(labelled)} labelled, over ${count(tools, 'tool')}`),
    ...table([...scores, latency]),
    ...(listed.length > 0 ? ['', paint.bold(heading + shown)] : []),
    ...listed.slice(0, MOST_LISTED).flatMap((result) => resultLines(result, columns)),
  ].join('\n');
}

function merit({ measures }: Result): number {
  return measures ? measures.ndcgAt5 + measures.mrr / 100 : 0;
}

function resultLines({ line, query, relevant, tools }: Result, columns: number): string[] {
  const wanted = relevant.map(
    (label) => `${label} (${tools.includes(label) ? `rank ${tools.indexOf(label) + 1}` : 'not found'})`,
  );
  return [
    fit(`line ${line}: ${query}`, columns),
    ...(wanted.length > 0 ? [`  wanted  ${paint.yellow(fit(wanted.join(', '), columns - 10))}`] : []),
    `  got     ${paint.dim(fit(tools.slice(0, 3).join(', ') || 'nothing', columns - 10))}`,
  ];
}
