import { DEFAULT_RESULTS } from '../../catalog/search.ts';
import { searchReport } from '../../ui/reports/tools.ts';
import type { Invocation } from '../invocation.ts';
import { printJson, show } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { withCatalog } from './bench.ts';

export function search(query: string, invocation: Invocation<{ limit?: number }>): Promise<ExitCode> {
  const { json, limit = DEFAULT_RESULTS } = invocation.options;
  return withCatalog(invocation, async (catalog, bench) => {
    await bench.finder.prepare(catalog, invocation.signal);
    const found = await bench.finder.search(catalog, query, limit);
    const results = found.matches.map(({ tool, score, words }) => ({
      server: tool.server,
      name: tool.tool,
      score,
      words,
    }));
    if (json) printJson({ results, misses: found.misses });
    else show(searchReport(found, process.stdout.columns ?? 120));
    return EXIT.done;
  });
}
