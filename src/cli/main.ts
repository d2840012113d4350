// The entry point: runs one command, and turns whatever comes of it into one message and an exit code.
import { CommanderError } from 'commander';
import { messageOf, UsageError } from '../core/errors.ts';
import { spreadLists } from './flags.ts';
import { flush, warn } from './output.ts';
import { buildProgram } from './program.ts';
import { EXIT, type ExitCode, stopSignal } from './stopping.ts';

async function main(signal: AbortSignal): Promise<ExitCode> {
  let code: ExitCode = EXIT.done;
  try {
    const args = spreadLists(process.argv.slice(2));
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    const isPiped = (own.includes('-p') || own.includes('--print')) && own[0] !== 'mcp';
    const program = buildProgram(isPiped, signal, (result) => {
      code = result;
    });
    await program.parseAsync(args, { from: 'user' });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    if (!signal.aborted) warn(messageOf(error));
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}

const signal = stopSignal();
void main(signal).then(async (code) => {
  await flush();
  process.exit(signal.aborted ? signal.reason : code);
});
