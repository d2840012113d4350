// `lint`: what makes tools hard to find, for the authors of servers.
import { UsageError } from '../../core/errors.ts';
import { progressLines } from '../../core/progress.ts';
import { lint } from '../../sdk/lint.ts';
import { lintReport } from '../../ui/reports/lint.ts';
import type { Invocation } from '../invocation.ts';
import { printJson, show, warn } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { withCatalog } from './bench.ts';

export function lintTools(invocation: Invocation): Promise<ExitCode> {
  const { options, signal } = invocation;
  return withCatalog(invocation, async (catalog, { finder, config }) => {
    const tools = catalog.tools.length;
    const expected = {
      descriptionLength: config.mcp.descriptionLength,
      hasInstructions: options.catalog === undefined,
    };
    await finder.prepare(catalog, signal);
    const progress = progressLines('Checking', warn);
    const findings = await lint(finder, catalog, expected, { signal, onProgress: (done) => progress(done, tools) });
    // A check of nothing must not pass in CI.
    if (tools === 0 && findings.length === 0)
      throw new UsageError('There are no tools to check. Add a server, or give --catalog FILE.');

    if (options.json) printJson({ findings: findings.map(({ tool, rule, message }) => ({ tool, rule, message })) });
    else show(lintReport(findings, tools, options.verbose === true));
    return findings.length > 0 ? EXIT.failed : EXIT.done;
  });
}
