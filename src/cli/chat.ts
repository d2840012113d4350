import type { Invocation } from './invocation.ts';
import type { ExitCode } from './stopping.ts';
export async function runChat(_p: string, _i: Invocation): Promise<ExitCode> {
  return 0;
}
