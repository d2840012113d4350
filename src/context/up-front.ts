// Which MCP tools are sent without being searched for.
import type { Catalog } from '../catalog/catalog.ts';
import { count, someOf } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';
import type { Allowance } from './allowance.ts';

/** With search on: the tools that the user or their servers want up front, as far as there is room. */
export function chooseUpFront(
  catalog: Catalog,
  pins: readonly string[],
  allowance: Allowance,
): { tools: Tool[]; warnings: string[] } {
  const always = catalog.servers.flatMap(({ tools, alwaysLoad }) => (alwaysLoad ? tools : []));
  const chosen = new Set([...always, ...pins.flatMap((pin) => catalog.get(pin) ?? [])]);
  const volunteers = catalog.volunteers.filter(
    (tool) => catalog.server(tool.server)?.alwaysLoad === undefined && !chosen.has(tool),
  );
  const granted = within(volunteers, allowance.volunteers);
  const { fitting, rest } = within([...chosen, ...granted.fitting], allowance.upFront);
  const deferred = (tools: Tool[], why: string): string[] =>
    tools.length === 0
      ? []
      : [
          `${count(tools.length, 'tool')} stayed deferred, ${why}: ${someOf(
            tools.map(({ fullName }) => fullName),
            3,
          )}.`,
        ];
  return {
    tools: fitting,
    warnings: [
      ...deferred(granted.rest, 'since tools that ask to be always loaded get a tenth of the window'),
      ...deferred(rest, 'though pinned or alwaysLoad, since the window has no room'),
    ],
  };
}

function within(tools: readonly Tool[], tokens: number): { fitting: Tool[]; rest: Tool[] } {
  const [fitting, rest]: [Tool[], Tool[]] = [[], []];
  let left = tokens;
  for (const tool of tools) {
    (tool.tokens <= left ? fitting : rest).push(tool);
    if (tool.tokens <= left) left -= tool.tokens;
  }
  return { fitting, rest };
}
