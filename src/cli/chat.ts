// The chat, and with it React, is loaded only from here.
import { openChat } from '../ui/open.ts';
import { type Invocation, resumeOf, setUp } from './invocation.ts';
import { EXIT, type ExitCode } from './stopping.ts';

export async function runChat(prompt: string, { options, signal }: Invocation): Promise<ExitCode> {
  const pick = options.resume === true;
  await openChat({ setUp: () => setUp(options), prompt, resume: pick ? undefined : resumeOf(options), pick, signal });
  return EXIT.done;
}
