// What the commands that need no model share: servers that are stopped whatever happens, or a catalog file.
import type { Catalog } from '../../catalog/catalog.ts';
import { someOf } from '../../core/text.ts';
import { readCatalog } from '../../sdk/catalog-file.ts';
import { Workbench } from '../../sdk/workbench.ts';
import { type Invocation, setUp } from '../invocation.ts';
import { warn } from '../output.ts';
import type { ExitCode } from '../stopping.ts';

export async function withBench(
  { options }: Invocation,
  use: (bench: Workbench) => Promise<ExitCode>,
): Promise<ExitCode> {
  const setup = setUp(options);
  const bench = new Workbench(setup);
  bench.onTrouble(warn);
  try {
    return await use(bench);
  } finally {
    await bench.close();
  }
}

export function withCatalog(
  invocation: Invocation,
  use: (catalog: Catalog, bench: Workbench) => Promise<ExitCode>,
): Promise<ExitCode> {
  const { options, signal } = invocation;
  return withBench(invocation, async (bench) => {
    if (options.catalog !== undefined) return use(await readCatalog(options.catalog, bench), bench);
    bench.pool.start();
    await bench.pool.settle(signal);
    const { catalog } = bench.pool;
    const { pending } = catalog;
    if (pending.length > 0) warn(`Still connecting (pending), so left out: ${someOf(pending, 30)}.`);
    return use(catalog, bench);
  });
}
