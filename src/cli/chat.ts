// The chat, and with it React, is loaded only from here.
import { loadLayout } from '../ui/yoga.ts';
import { type Invocation, resumeOf, setUpQuietly } from './invocation.ts';
import { EXIT, type ExitCode } from './stopping.ts';

export async function runChat(prompt: string, { options, signal }: Invocation): Promise<ExitCode> {
  await loadLayout();
  const { openChat } = await import('../ui/open.ts');
  const pick = options.resume === true;
  await openChat({
    setUp: () => setUpQuietly(options),
    prompt,
    resume: pick ? undefined : resumeOf(options),
    pick,
    signal,
  });
  return EXIT.done;
}
