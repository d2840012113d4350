// Puts queries to the search that the model gets, and scores its answers.
import { setImmediate as pause } from 'node:timers/promises';
import type { Catalog } from '../catalog/catalog.ts';
import { labelOf } from '../catalog/label.ts';
import { average, type Measures, measure, percentile } from '../catalog/measures.ts';
import { MOST_RESULTS } from '../catalog/search.ts';
import type { Finder } from './finder.ts';
import type { Query } from './query-file.ts';

export interface Result extends Query {
  /** As "server/name", best first. */
  tools: string[];
  /** Absent for a query without labels. */
  measures?: Measures;
}

export interface Evaluation {
  /** The measures are means over the labelled queries, and absent if there are none. */
  summary: Partial<Measures> & {
    tools: number;
    queries: number;
    labelled: number;
    latencyMs: { p50: number; p95: number };
  };
  results: Result[];
  /** Labels that name no one tool of the catalog. They count as not found. */
  unknown: { label: string; line: number }[];
}

export interface Watching {
  signal: AbortSignal;
  onProgress(done: number): void;
}

/** `finder` must have been prepared for `catalog`. */
export async function evaluate(
  finder: Finder,
  catalog: Catalog,
  queries: readonly Query[],
  { signal, onProgress }: Watching,
): Promise<Evaluation> {
  const labels = new Set(catalog.tools.map(labelOf));
  const resolve = (label: string): string => {
    const [tool, other] = labels.has(label) ? [] : catalog.named(label.trim());
    return tool && !other ? labelOf(tool) : label;
  };
  const results: Result[] = [];
  const times: number[] = [];
  for (const query of queries) {
    await pause();
    signal.throwIfAborted();
    const start = performance.now();
    const { matches, remark } = await finder.search(catalog, query.query, MOST_RESULTS);
    times.push(performance.now() - start);
    // Scores from two kinds of ranking would mean nothing.
    if (remark) throw new Error(remark);
    const tools = matches.map(({ tool }) => labelOf(tool));
    const relevant = query.relevant.map(resolve);
    const measures = relevant.length > 0 && { measures: measure(tools, new Set(relevant)) };
    onProgress(results.push({ ...query, relevant, tools, ...measures }));
  }
  const measured = results.flatMap(({ measures }) => measures ?? []);
  const summary = {
    tools: catalog.tools.length,
    queries: results.length,
    labelled: measured.length,
    ...(measured.length > 0 && average(measured)),
    latencyMs: { p50: percentile(times, 50), p95: percentile(times, 95) },
  };
  const unknown = results.flatMap(({ relevant, line }) =>
    relevant.filter((label) => !labels.has(label)).map((label) => ({ label, line })),
  );
  return { summary, results, unknown };
}
