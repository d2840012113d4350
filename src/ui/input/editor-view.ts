// An editor as rows of the screen. The terminal's own cursor goes to the caret, which is where an IME shows its text.
import { charactersOf, paint, widthOf } from '../style.ts';
import type { Size, View } from '../view.ts';
import type { Editor } from './editor.ts';

export function editorView({ text, cursor }: Editor, mark: string, { columns, rows }: Size, placeholder = ''): View {
  const margin = widthOf(mark);
  const room = Math.max(2, columns - margin - 1);
  // Text further from the cursor than a screenful cannot be on it.
  const reach = 4 * room * rows;
  const start = Math.max(0, Math.floor(cursor / reach) - 1) * reach;
  const lines = [''];
  let [width, at] = [0, start];
  let caret = { x: 0, y: 0 };
  for (const character of [...charactersOf(text.slice(start, cursor + reach)), '']) {
    const shown = character === '\t' ? '  ' : character === '\n' ? '' : character.toWellFormed();
    if (width + widthOf(shown) > room) [width, lines[lines.length]] = [0, ''];
    if (at <= cursor) caret = { x: width, y: lines.length - 1 };
    at += character.length;
    lines[lines.length - 1] += shown;
    width += widthOf(shown);
    if (character === '\n') [width, lines[lines.length]] = [0, ''];
  }
  if (text === '') lines[0] = paint.dim(placeholder.slice(0, room));

  const top = Math.max(0, Math.min(lines.length - rows, caret.y - (rows >> 1)));
  const markOf = (row: number): string =>
    row > 0 ? ' '.repeat(margin) : top === 0 && start === 0 ? mark : paint.dim('↑'.padEnd(margin));
  return {
    lines: lines.slice(top, top + rows).map((line, row) => markOf(row) + line),
    cursor: { x: margin + caret.x, y: caret.y - top },
  };
}
