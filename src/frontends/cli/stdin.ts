// What is piped into a command.
import { once } from 'node:events';
import { unlessAborted, withTimeout } from '../../platform/async.ts';
import { UsageError } from '../../platform/errors.ts';
import { decodeUtf8 } from '../../platform/files.ts';
import { LIMITS } from '../../platform/limits.ts';
import { readWhole } from '../../platform/streams.ts';
import { formatBytes } from '../../platform/text.ts';
import { warn } from './output.ts';

const SILENCE_MS = 3000;

/** With `optional`, a stdin that stays open and silent counts as empty. */
export async function readStdin(optional: boolean, signal: AbortSignal): Promise<string> {
  const { stdin } = process;
  if (stdin.isTTY) return '';
  const readable = once(stdin, 'readable');
  if (optional && !(await unlessAborted(withTimeout(readable, SILENCE_MS), signal))) {
    if (!signal.aborted)
      warn(
        `Nothing came on stdin in ${SILENCE_MS / 1000} s, so the prompt is the argument alone. Add </dev/null to skip this wait, or give the whole prompt on stdin to wait for good.`,
      );
    stdin.destroy();
    return '';
  }
  return decodeUtf8((await unlessAborted(readAll(), signal)) ?? Buffer.alloc(0), 'The piped input');
}

async function readAll(): Promise<Buffer> {
  const bytes = await readWhole(process.stdin, LIMITS.pipedInputBytes);
  if (bytes) return bytes;
  throw new UsageError(
    `The piped input is over the limit of ${formatBytes(LIMITS.pipedInputBytes)}. Save it to a file, and name that in the prompt or the script.`,
  );
}
