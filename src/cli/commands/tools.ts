import { toolListing } from '../../ui/reports/tools.ts';
import type { Invocation } from '../invocation.ts';
import { printJson, show } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { withCatalog } from './bench.ts';

export function tools(filter: string, invocation: Invocation): Promise<ExitCode> {
  return withCatalog(invocation, async (catalog) => {
    const matching = catalog.filter(filter);
    const rows = matching.map(({ server, tool, fullName, searchText, tokens }) => ({
      server,
      name: tool,
      fullName,
      description: searchText,
      tokens,
    }));
    if (invocation.options.json) printJson({ tools: rows });
    else show(toolListing(catalog, matching, process.stdout.columns ?? 120));
    return EXIT.done;
  });
}
