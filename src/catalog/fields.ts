// The text of a tool, field by field, as the ranker weighs it.
import { isObject } from '../core/json.ts';
import { head } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';

/** BM25F's weight and length normalisation for each field, in the order of `fieldsOf`. */
export const FIELDS = [
  { name: 'name', weight: 2, b: 0.5 },
  { name: 'description', weight: 1, b: 0.3 },
  { name: 'server', weight: 1.5, b: 0 },
  { name: 'parameter names', weight: 1, b: 0.5 },
  { name: 'parameter text', weight: 0.5, b: 0.5 },
] as const;

/** The bits of the name, the description and the server: the fields that say what a tool is for. */
export const MAIN_FIELDS = 0b111;

/** Deeper properties describe data structures, not what the tool is for. */
const DEEPEST_PARAMETER = 3;
const LONGEST_OPENING = 300;

/** The first sentence of a description, which is where authors say what a tool is for. */
export function openingOf(description: string): string {
  return head(description, LONGEST_OPENING).split(/\.\s|[\n。]/, 1)[0] ?? '';
}

export function fieldsOf(tool: Tool): string[] {
  const names: string[] = [];
  const texts: string[] = [];
  function visit(schema: unknown, depth: number): void {
    if (!isObject(schema)) return;
    if (typeof schema.description === 'string') texts.push(schema.description);
    if (Array.isArray(schema.enum)) texts.push(schema.enum.filter((value) => typeof value === 'string').join(' '));
    visit(schema.items, depth);
    if (schema.anyOf ?? schema.oneOf ?? schema.allOf)
      for (const branch of [schema.anyOf, schema.oneOf, schema.allOf].flat()) visit(branch, depth);
    if (depth === DEEPEST_PARAMETER || !isObject(schema.properties)) return;
    for (const name in schema.properties) {
      names.push(name);
      visit(schema.properties[name], depth + 1);
    }
  }
  visit(tool.definition.inputSchema, 0);
  return [tool.tool, tool.searchText, tool.server, names.join(' '), texts.join(' ')];
}
