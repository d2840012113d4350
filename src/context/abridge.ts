// Makes definitions fit an allowance. Some real ones are larger than the whole window of a local model.
import { isObject, type JsonObject } from '../core/json.ts';
import { cut } from '../core/text.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Definition } from '../core/tool.ts';

export function definitionTokens({ name, description, inputSchema }: Definition): number {
  return estimateTokens({ name, description, input_schema: inputSchema });
}

/** Those of `definitions` that fit together. The first matters most, and is abridged if it must be. */
export function fitDefinitions(definitions: readonly Definition[], tokens: number): Definition[] {
  const fitting: Definition[] = [];
  let left = tokens;
  for (const whole of definitions) {
    const definition = fitting.length === 0 ? abridge(whole, left) : whole;
    const cost = definitionTokens(definition);
    if (cost > left) continue;
    fitting.push(definition);
    left -= cost;
  }
  return fitting;
}

/** Gives up nested detail, then descriptions, then optional arguments. Calls are still checked against the whole. */
function abridge(definition: Definition, tokens: number): Definition {
  const { properties, required } = definition.inputSchema;
  const all = Object.entries(isObject(properties) ? properties : {});
  const needed = all.filter(([key]) => Array.isArray(required) && required.includes(key));
  const form = (kept: typeof all, textLength: number): Definition => ({
    ...definition,
    description: cut(definition.description, 400),
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(kept.map(([key, schema]) => [key, outline(schema, textLength)])),
      ...(required ? { required } : {}),
    },
    abridged: true,
  });
  const fits = (candidate: Definition): boolean => definitionTokens(candidate) <= tokens;
  return fits(definition) ? definition : ([form(all, 120), form(all, 0)].find(fits) ?? form(needed, 0));
}

function outline(schema: unknown, textLength: number): JsonObject {
  if (!isObject(schema)) return {};
  const { type, description, enum: values } = schema;
  return {
    ...(type ? { type } : {}),
    ...(textLength > 0 && Array.isArray(values) && values.length <= 12 ? { enum: values } : {}),
    ...(textLength > 0 && typeof description === 'string' ? { description: cut(description, textLength) } : {}),
  };
}
