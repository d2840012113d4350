// `eval`: ranking scores on a query file.
import { resolve } from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { progressLines } from '../../core/progress.ts';
import { count, someOf } from '../../core/text.ts';
import { evaluate } from '../../sdk/evaluation.ts';
import { readQueries } from '../../sdk/query-file.ts';
import { evalReport } from '../../ui/reports/eval.ts';
import type { Invocation } from '../invocation.ts';
import { printJson, show, warn } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { withCatalog } from './bench.ts';

export function evalQueries(path: string, invocation: Invocation): Promise<ExitCode> {
  const queries = readQueries(resolve(path));
  return withCatalog(invocation, async (catalog, { finder }) => {
    const { options, signal } = invocation;
    if (catalog.tools.length === 0)
      throw new UsageError('There are no tools to search. Add a server, or give --catalog FILE.');
    await finder.prepare(catalog, signal);
    const progress = progressLines('Searching', warn);
    const onProgress = (done: number): void => progress(done, queries.length);
    const evaluation = await evaluate(finder, catalog, queries, { signal, onProgress });

    const unknown = evaluation.unknown.map(({ label, line }) => `${label} (line ${line})`);
    if (unknown.length > 0)
      warn(`Not in the catalog, so counted as missed: ${count(unknown.length, 'label')}: ${someOf(unknown, 5)}.`);
    if (options.json) printJson(evaluation);
    else show(evalReport(evaluation, process.stdout.columns ?? 120));
    return EXIT.done;
  });
}
