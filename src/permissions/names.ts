// Whether a rule's tool name covers a tool.
import type { Rule } from '../core/config.ts';
import type { Tool } from '../core/tool.ts';

/** Matches `text` against a pattern in which only `*` is special. */
export function matchesGlob(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** `mcp__server` and `mcp__server__*` cover a whole server, and not another whose name merely starts alike. */
export function coversServerTool(rule: Rule, tool: Pick<Tool, 'server' | 'spellings'>): boolean {
  const prefixes = [tool.server, tool.server.replace(/[^\w-]/g, '_')].map((server) => `mcp__${server}__`);
  if (prefixes.includes(`${rule.tool}__`)) return true;
  const namesServer = prefixes.some((prefix) => rule.tool.startsWith(prefix));
  const mayBeWide = rule.behavior !== 'allow' && !/^mcp__[^*]+__/.test(rule.tool);
  if (!namesServer && !mayBeWide) return tool.spellings.includes(rule.tool);
  return tool.spellings.some((spelling) => matchesGlob(rule.tool, spelling));
}
