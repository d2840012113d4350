// /undo, /rewind and /diff: the way back to an earlier prompt, and what has changed since the first.
import { relative } from 'node:path';
import { closeOpenCalls } from '../../agent/calls.ts';
import { listTurnPrompts } from '../../context/history.ts';
import { errorMessage, UsageError } from '../../platform/errors.ts';
import { isInside, realPath } from '../../platform/files.ts';
import { ellipsize, formatList, oneLine } from '../../platform/text.ts';
import { type ChangedFile, Checkpoints, readCurrent } from '../../storage/checkpoints.ts';
import { formatDiff } from '../../tools/builtin/diff.ts';
import { summarizeLoggedCall } from '../../tools/resolve.ts';
import type { LogEntry, Prompt, StoredEntry } from '../../types/log.ts';
import { getCalls } from '../../types/messages.ts';
import { type CommandContext, type CommandOutput, requireDialogs, type SlashCommand } from './command.ts';

const MAX_NAMED = 8;
const MAX_NAME_LENGTH = 60;

type LoggedPrompt = Prompt & LogEntry;
type Scope = 'both' | 'conversation' | 'files';

const SCOPES: { label: string; value: Scope }[] = [
  { label: 'The conversation and the files', value: 'both' },
  { label: 'Only the conversation', value: 'conversation' },
  { label: 'Only the files', value: 'files' },
];

export const rewindCommand: SlashCommand = {
  name: 'rewind',
  summary: 'go back to an earlier prompt (Esc twice)',
  async run(_, context) {
    const { state, signal } = context;
    const prompts = listTurnPrompts(state.log.entries).toReversed();
    if (prompts.length === 0) throw new UsageError('There is no prompt to go back to.');
    const dialogs = requireDialogs(context);
    const choices = prompts.map(({ id, text, typed = text }) => ({ label: typed, value: id }));
    const id = await dialogs.choose('Go back to before which prompt?', choices, signal);
    const prompt = prompts.find((each) => each.id === id);
    if (!prompt) return { kind: 'done' };

    const names = openCheckpoints(context)
      .listChanged(listSince(prompt, context))
      .map(({ path }) => shortenPath(path, context));
    const title = `Since then, ${formatList(names, 3)} changed. What goes back?`;
    const chosen = names.length > 0 ? await dialogs.choose(title, SCOPES, signal) : 'conversation';
    const scope = SCOPES.find(({ value }) => value === chosen)?.value;
    return scope ? goBack(prompt, scope, context) : { kind: 'done' };
  },
};

export const UNDO_COMMANDS: SlashCommand[] = [
  {
    name: 'undo',
    summary: 'take back the last prompt, with its edits',
    run(argument, context) {
      if (argument) throw new UsageError('/undo takes back one prompt. /rewind goes further.');
      const prompt = listTurnPrompts(context.state.log.entries).at(-1);
      if (!prompt) throw new UsageError('There is no prompt to take back.');
      return goBack(prompt, 'both', context);
    },
  },
  rewindCommand,
  {
    name: 'diff',
    summary: 'the files that this session has edited',
    immediate: true,
    run(_, context) {
      const files = openCheckpoints(context).listChanged(context.state.log.stored);
      if (files.length === 0) return { kind: 'text', text: 'Edit and Write have left no change in this session.' };
      return {
        kind: 'diff',
        files: files.map((file) => ({ path: shortenPath(file.path, context), ...diffWithOriginal(file, context) })),
      };
    },
  },
];

/** Every question comes before the first change, so that Esc leaves all as it was. */
async function goBack(prompt: LoggedPrompt, scope: Scope, context: CommandContext): Promise<CommandOutput> {
  const { state } = context;
  const since = listSince(prompt, context);
  const changed = openCheckpoints(context).listChanged(since);
  const files = scope === 'conversation' ? [] : await confirmOverwrites(changed, context);
  if (!files) return { kind: 'text', text: 'Nothing was undone.' };

  const { restored, notes } = restoreFiles(files, context);
  const kept = changed.filter((file) => !files.includes(file)).map(({ path }) => shortenPath(path, context));
  const irreversible = listIrreversibleCalls(since, context);
  const typed = prompt.typed ?? prompt.text;
  const quoted = `"${ellipsize(oneLine(typed), MAX_NAME_LENGTH)}"`;
  closeOpenCalls(state);
  if (scope !== 'files') state.rewind(prompt.id);
  else if (restored.length > 0)
    state.tellModel(
      `The user put these files back as they were before the prompt ${quoted}: ${formatList(restored, 30)}.`,
    );

  const lines = [
    scope === 'files' ? `The conversation stays. Files are as before ${quoted}.` : `Went back to before ${quoted}.`,
    ...notes,
    kept.length > 0 && `Left as they are: ${formatList(kept, MAX_NAMED)}.`,
    irreversible.length > 0 && `What these did cannot be undone: ${formatList(irreversible, MAX_NAMED)}.`,
    state.shell.running.length > 0 && 'Commands in the background go on. /jobs lists and stops them.',
  ];
  return { kind: 'rewound', text: lines.filter(Boolean).join('\n'), prompt: scope === 'files' ? undefined : typed };
}

/** Gives the files to restore, or `undefined` if the user cancels. With nobody to ask, no work of others is touched. */
async function confirmOverwrites(files: ChangedFile[], context: CommandContext): Promise<ChangedFile[] | undefined> {
  const { dialogs, signal } = context;
  const confirmed: ChangedFile[] = [];
  for (const file of files) {
    const choices = [
      { label: 'Keep it as it is', value: 'keep' },
      { label: `${file.original ? 'Restore' : 'Delete'} it all the same`, value: 'restore' },
    ];
    const title = `${shortenPath(file.path, context)} ${file.current ? 'has changes that you or a command made' : 'was deleted by you or a command'} since.`;
    const answer = file.hasOtherChanges ? await (dialogs?.choose(title, choices, signal) ?? 'keep') : 'restore';
    if (!answer) return undefined;
    if (answer === 'restore') confirmed.push(file);
  }
  return confirmed;
}

function restoreFiles(files: readonly ChangedFile[], context: CommandContext): Record<'restored' | 'notes', string[]> {
  const checkpoints = openCheckpoints(context);
  const restored: string[] = [];
  const notes = files.map((file) => {
    const name = shortenPath(file.path, context);
    try {
      const copy = checkpoints.restore(file);
      restored.push(name);
      const saved = copy && file.hasOtherChanges ? ` What it held is kept in ${copy}` : '';
      return `${file.original ? 'Restored' : 'Deleted'} ${name}.${saved}`;
    } catch (error) {
      return `Could not restore ${name}: ${errorMessage(error)}.`;
    }
  });
  return { restored, notes };
}

/** The commands, server calls and subagents that ran. */
function listIrreversibleCalls(entries: readonly StoredEntry[], { services: { config } }: CommandContext): string[] {
  const calls = entries.flatMap((entry) => (entry.type === 'assistant' ? getCalls(entry) : []));
  const names = entries.flatMap((entry) => {
    if (entry.type === 'user') return entry.aside === 'shell' && entry.typed ? [entry.typed] : [];
    const hasRun = entry.type === 'inner-call' || (entry.type === 'result' && (entry.ms > 0 || !entry.isError));
    if (!hasRun || !/^(mcp__|Bash$|Agent$)/.test(entry.tool)) return [];
    const call =
      entry.type === 'result' && !entry.tool.startsWith('mcp__') && calls.find(({ id }) => id === entry.callId);
    const title = call && ellipsize(oneLine(summarizeLoggedCall(call, config).title), MAX_NAME_LENGTH);
    return [title ? `${entry.tool}(${title})` : entry.tool];
  });
  return [...new Set(names)];
}

function diffWithOriginal(file: ChangedFile, context: CommandContext): { diff: string; note: string } {
  const decode = (bytes: Buffer | undefined): string => context.services.redactor.text(bytes?.toString() ?? '');
  try {
    const change = {
      before: decode(openCheckpoints(context).read(file.original)),
      after: decode(readCurrent(file.path)),
    };
    if (`${change.before}${change.after}`.includes('\0')) return { diff: '', note: 'binary' };
    const notes = [
      !file.original && 'new',
      !file.current && 'deleted',
      file.hasOtherChanges && 'with changes by others',
    ];
    return { diff: formatDiff(change, change), note: notes.filter(Boolean).join(', ') };
  } catch (error) {
    return { diff: '', note: errorMessage(error) };
  }
}

/** With what earlier rewinds left behind, since its edits may still stand. */
function listSince({ id }: LoggedPrompt, { state: { log } }: CommandContext): StoredEntry[] {
  return log.stored.slice(log.stored.findIndex((entry) => entry.id === id));
}

function openCheckpoints({ state, services }: CommandContext): Checkpoints {
  return new Checkpoints(state.log, services.redactor);
}

function shortenPath(path: string, { services: { config, redactor } }: CommandContext): string {
  const cwd = realPath(config.folders.cwd);
  return redactor.text(isInside(cwd, path) ? relative(cwd, path) : path);
}
