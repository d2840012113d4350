import { guessOrigin } from '../../agent/resolve.ts';
import { textOf } from '../../core/tool.ts';
import { parseObject } from '../../sdk/arguments.ts';
import type { Invocation } from '../invocation.ts';
import { print, printJson, warn } from '../output.ts';
import { EXIT, type ExitCode } from '../stopping.ts';
import { withBench } from './bench.ts';

export function call(name: string, json: string, invocation: Invocation): Promise<ExitCode> {
  const { options, signal } = invocation;
  const input = parseObject('The arguments', json);
  return withBench(invocation, async (bench) => {
    bench.pool.start({ only: guessOrigin(name, bench.pool.catalog.servers)?.server });
    const { parts, isError, raw } = await bench.call({ name, input }, { signal, onProgress: () => {} });
    if (options.json) printJson(bench.scrubber.json(raw ?? { content: parts, isError }));
    else (isError ? warn : print)(bench.scrubber.text(textOf(parts)));
    return isError ? EXIT.failed : EXIT.done;
  });
}
