// How a command line is handed to bash.
import type { SpawnOptions } from '../../platform/processes.ts';

/** Nobody is there to type. An editor ends at once and leaves the text as it is, and a pager prints all. */
const UNATTENDED = {
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GH_EDITOR: 'true',
  HGEDITOR: 'true',
  JJ_EDITOR: 'true',
  SVN_EDITOR: 'true',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  AWS_PAGER: 'cat',
  MANPAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
};

export function toLaunch(line: string, cwd: string, env: Record<string, string>): SpawnOptions {
  // Given a socket for its input, bash takes itself for a remote shell and reads ~/.bashrc.
  return { command: 'bash', args: ['--norc', '-c', '--', line], env: toUnattended(env), cwd };
}

/** Without a variable of its own, such as KUBE_EDITOR, a program uses the common one. */
function toUnattended(env: Record<string, string>): Record<string, string> {
  // With CDPATH, `cd` could lead to another folder than the one that the rules have judged.
  const kept = Object.entries(env).filter(([name]) => !/^(CDPATH|\w+_(EDITOR|PAGER))$/.test(name));
  return { ...Object.fromEntries(kept), ...UNATTENDED };
}
