// The names of an MCP tool. Each depends on the tool and its server alone, never on who connected first.
import { digest } from '../core/json.ts';
import type { Origin } from '../core/tool.ts';

const LEGAL = /^[\w-]{1,64}$/;

export function fullNameOf({ server, tool }: Origin): string {
  return `mcp__${server}__${tool}`;
}

/** The name that the model calls: the full name where the API accepts it and no other tool can have it. */
export function modelNameOf(origin: Origin, fullName = fullNameOf(origin)): string {
  // Server "a__b" with tool "c" and server "a" with tool "b__c" have one full name.
  if (LEGAL.test(fullName) && !/__|_$/.test(origin.server)) return fullName;
  const readable = `mcp__${plain(origin.server).slice(0, 24)}__${plain(origin.tool)}`;
  return `${readable.slice(0, 55)}_${digest([origin.server, origin.tool]).slice(0, 8)}`;
}

/** The spellings of a server's name in a rule. Claude Code writes `_` for every odd character. */
export function prefixesOf(server: string): string[] {
  return [...new Set([`mcp__${server}__`, `mcp__${plain(server)}__`])];
}

/** Claude Code's spelling counts too, unless it is the real name of one of the tool's `siblings`. */
export function spellingsOf(origin: Origin, siblings: ReadonlySet<string> = new Set()): string[] {
  const tools = siblings.has(plain(origin.tool)) ? [origin.tool] : [origin.tool, plain(origin.tool)];
  const spelled = prefixesOf(origin.server).flatMap((prefix) => tools.map((tool) => prefix + tool));
  return [...new Set([...spelled, modelNameOf(origin)])];
}

function plain(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}
