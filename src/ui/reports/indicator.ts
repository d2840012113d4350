// The last lines of the chat: whether search is on, and where the window goes.
import type { PermissionMode } from '../../core/config.ts';
import { compact, grouped } from '../../core/text.ts';
import type { Status } from '../../sdk/status.ts';
import { fit, paint } from '../style.ts';
import widthOf from '../width.ts';

/** Each part has a shade of its own, so that the bar can be read without colour. */
export const PARTS = [
  { key: 'system', shade: '█', colour: paint.magenta },
  { key: 'tools', shade: '▓', colour: paint.cyan },
  { key: 'messages', shade: '▒', colour: paint.green },
] as const;
export const FREE = '░';

const MODES: Record<PermissionMode, string> = {
  default: '',
  acceptEdits: 'accept edits',
  plan: 'plan mode',
  dontAsk: "don't ask",
  bypassPermissions: 'bypassing permissions',
};

/** A part that is there at all gets a cell. */
export function bar({ budget, profile }: Status, cells: number): string {
  let left = cells;
  const runs = PARTS.map(({ key, shade, colour }) => {
    const share = Math.round((cells * budget[key]) / Math.max(profile.window, budget.total));
    const run = Math.min(left, budget[key] > 0 ? Math.max(1, share) : 0);
    left -= run;
    return colour(shade.repeat(run));
  });
  return runs.join('') + paint.dim(FREE.repeat(left));
}

export function searchState({ decision }: Status, columns = 400): string {
  const state = decision.delivery ? paint.green('on') : paint.yellow('off');
  return `tool search: ${state} (${fit(decision.reason, columns - 'tool search: off ()'.length)})`;
}

export function fullness({ budget, profile }: Status): string[] {
  const percent = Math.round((100 * budget.total) / profile.window);
  return [`${percent}%`, `${budget.estimated ? '~' : ''}${compact(budget.total)} / ${compact(profile.window)}`];
}

export function savings({ saved }: Status): string {
  return saved > 0 ? `saving ~${compact(saved)} tokens a request` : '';
}

export function indicator(status: Status, columns: number): string[] {
  const { loaded, deferred, mode } = status;
  const [percent, tokens = ''] = fullness(status);
  const counts = `${grouped(loaded.size)} loaded / ${grouped(deferred.length)} deferred`;
  const gauge = `${bar(status, columns < 60 ? 10 : columns < 100 ? 16 : 24)} ${percent}`;
  const second = [gauge, tokens, savings(status), MODES[mode] && paint.yellow(MODES[mode])];
  const oneRow = pack(second, columns);
  return [
    ...pack([searchState(status, columns), counts, serverCounts(status)], columns),
    ...(oneRow.length > 1 ? pack(second.toSpliced(2, 1), columns) : oneRow),
  ];
}

function serverCounts({ catalog }: Status): string {
  const amount = (wanted: string): number => catalog.servers.filter(({ status }) => status === wanted).length;
  const note = (status: string, label: string): string[] => (amount(status) > 0 ? [`${amount(status)} ${label}`] : []);
  const total = catalog.servers.length - amount('disabled');
  const troubles = [...note('failed', 'failed'), ...note('needs-auth', 'to sign in')].map((text) => paint.red(text));
  return total === 0
    ? 'no servers'
    : [`${amount('connected')}/${total} servers`, ...note('pending', 'connecting'), ...troubles].join(', ');
}

/** As many pieces to a line as fit. */
function pack(pieces: readonly string[], columns: number): string[] {
  const lines: string[] = [];
  for (const piece of pieces.filter(Boolean)) {
    const joined = lines.length > 0 ? `${lines.at(-1)} ${paint.dim('·')} ${piece}` : undefined;
    if (joined && widthOf(joined) <= columns) lines[lines.length - 1] = joined;
    else lines.push(piece);
  }
  return lines;
}
