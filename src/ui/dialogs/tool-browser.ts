// A catalog too large for the screen: servers first, a filter, and load or pin from the list.
import { messageOf } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import type { Tool } from '../../core/tool.ts';
import type { Session } from '../../sdk/session.ts';
import { edit, editorWith } from '../input/editor.ts';
import { editorView } from '../input/editor-view.ts';
import { nameWidthFor, serverHeading, stateOf, toolRow } from '../reports/tools.ts';
import type { Question } from '../screen.ts';
import { fit, paint } from '../style.ts';
import { around, stack } from '../view.ts';
import { moved, pointed } from './basic.ts';

type Row = Tool | { name: string; tools: readonly Tool[] };

export function browseTools(session: Session, initial: string): Question<void> {
  return (close) => {
    let [filter, selected, remark] = [editorWith(initial), 0, ''];
    let server: string | undefined;
    let rows = rowsNow();

    function rowsNow(): readonly Row[] {
      const { catalog } = session.status;
      if (!server && filter.text.trim() === '') return catalog.servers.filter(({ tools }) => tools.length > 0);
      return catalog.filter(filter.text).filter((tool) => tool.server === (server ?? tool.server));
    }

    function show(nextServer: string | undefined, nextFilter = editorWith()): void {
      [server, filter, selected, remark] = [nextServer, nextFilter, 0, ''];
      rows = rowsNow();
    }

    function toggle(tool: Tool, pin: boolean): void {
      const state = stateOf(tool, session.status);
      const action = pin ? (state === 'pinned' ? 'unpin' : 'pin') : state === 'deferred' ? 'load' : 'unload';
      try {
        remark = session.loadout[action]([tool.definition.name]);
      } catch (error) {
        remark = messageOf(error);
      }
    }

    return {
      press(key) {
        const row = rows[selected];
        const edited = edit(filter, key);
        if (key.name === 'escape') server ? show(undefined) : close();
        else if (row && key.name === 'enter' && 'tools' in row) show(row.name);
        else if (row && (key.name === 'enter' || key.name === 'tab') && !('tools' in row))
          toggle(row, key.name === 'tab');
        else if (edited.text !== filter.text) show(server, edited);
        else [filter, selected] = [edited, moved(selected, key.name, rows.length)];
      },
      view({ columns, rows: height }) {
        const { status } = session;
        const { shown, first } = around(rows, selected, height - 2);
        const nameOf = (tool: Tool): string => (server ? tool.tool : `${tool.server}/${tool.tool}`);
        const width = nameWidthFor(
          shown.flatMap((row) => ('tools' in row ? [] : [nameOf(row)])),
          columns - 2,
        );
        const lines = shown.map((row, at) =>
          pointed(
            'tools' in row
              ? serverHeading(row.name, row.tools, status)
              : toolRow(row, nameOf(row), width, columns - 3, status),
            first + at === selected,
          ),
        );
        const keys =
          rows[0] && 'tools' in rows[0]
            ? `${count(rows.length, 'server')} · Enter open`
            : `${count(rows.length, 'tool')} · Enter load/unload · Tab pin/unpin`;
        return stack(
          editorView(filter, paint.cyan(`${fit(server ?? 'tools', 20)} › `), { columns, rows: 1 }, 'type to filter'),
          lines,
          [paint.dim(fit(remark || `${keys} · Esc ${server ? 'back' : 'close'}`, columns))],
        );
      },
    };
  };
}
