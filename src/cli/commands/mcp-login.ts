import type { Invocation } from '../invocation.ts';
import { EXIT, type ExitCode } from '../stopping.ts';

export async function login(_server: string, _invocation: Invocation<{ browser: boolean }>): Promise<ExitCode> {
  return EXIT.failed;
}

export async function logout(_server: string, _invocation: Invocation): Promise<ExitCode> {
  return EXIT.failed;
}
