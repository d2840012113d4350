// What Ink reports, as one key at a time under a plain name: "enter", "ctrl+a", "alt+left", or "text".
import type { Key as InkKey } from 'ink';
import { printable } from '../../../platform/text.ts';

export interface Key {
  name: string;
  /** What a key named "text" inserts. */
  text: string;
}

const NAMED = {
  upArrow: 'up',
  downArrow: 'down',
  leftArrow: 'left',
  rightArrow: 'right',
  pageUp: 'pageup',
  pageDown: 'pagedown',
  home: 'home',
  end: 'end',
  return: 'enter',
  tab: 'tab',
  backspace: 'backspace',
  delete: 'delete',
} as const;
const CONTROLS: Record<string, string> = { '\r': 'enter', '\n': 'enter', '\t': 'tab' };

export function parseKeys(input: string, key: InkKey): Key[] {
  // Two quick presses arrive together, as Alt-Esc.
  if (key.escape) return Array.from({ length: key.meta ? 2 : 1 }, () => ({ name: 'escape', text: '' }));
  const named = Object.entries(NAMED).find(([flag]) => key[flag as keyof typeof NAMED])?.[1];
  const modifiers = `${key.ctrl ? 'ctrl+' : ''}${key.meta ? 'alt+' : ''}${key.shift && named ? 'shift+' : ''}`;
  if (named || modifiers) return [{ name: modifiers + (named ?? input), text: '' }];
  if (input === '\n') return [{ name: 'ctrl+j', text: '' }];
  // A terminal without bracketed paste sends the lines at once. Quick typing arrives together too, but ends at Enter.
  if (/[\r\n][^\r\n]/.test(input)) return [toTextKey(input)];
  return (input.match(/\p{Cc}|\P{Cc}+/gu) ?? []).map((piece) => {
    if (!/\p{Cc}/u.test(piece)) return toTextKey(piece);
    return { name: CONTROLS[piece] ?? `ctrl+${String.fromCharCode(piece.charCodeAt(0) + 96)}`, text: '' };
  });
}

export function toTextKey(text: string): Key {
  return { name: 'text', text: printable(text.replace(/\r\n?/g, '\n')) };
}
