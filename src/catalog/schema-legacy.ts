// Older and neighbouring dialects (draft-04, draft-07, OpenAPI 3.0, type names from Python) in the words of 2020-12.
import { isObject, type JsonObject } from '../core/json.ts';

const TYPE_SYNONYMS = {
  string: ['str', 'text'],
  integer: ['int', 'long'],
  number: ['float', 'double', 'decimal'],
  boolean: ['bool'],
  array: ['list', 'tuple'],
  object: ['dict', 'map'],
  null: ['none'],
};
const TYPES = new Map(
  Object.entries(TYPE_SYNONYMS).flatMap(([type, synonyms]) => [type, ...synonyms].map((name) => [name, type])),
);

/** The standard form of a `type`, or `undefined` if it does not restrict anything that we know. */
export function standardType(type: unknown): string | string[] | undefined {
  if (typeof type === 'string') return TYPES.get(type) ?? TYPES.get(type.toLowerCase());
  if (!Array.isArray(type)) return undefined;
  const types = [...new Set(type.map((name) => TYPES.get(String(name).toLowerCase())))];
  return types.length > 0 && types.every((name) => name !== undefined) ? types : undefined;
}

/** One schema object with its old keywords rewritten, or the same object if it has none. */
export function modernise(node: JsonObject): JsonObject {
  let schema = node;
  if (Array.isArray(schema.items)) {
    const { items, additionalItems, ...rest } = schema;
    schema = { ...rest, prefixItems: items, ...(additionalItems === undefined ? {} : { items: additionalItems }) };
  }
  if (isObject(schema.dependencies)) {
    const { dependencies, ...rest } = schema;
    const pick = (lists: boolean): JsonObject =>
      Object.fromEntries(Object.entries(dependencies).filter(([, value]) => Array.isArray(value) === lists));
    schema = { ...rest, dependentRequired: pick(true), dependentSchemas: pick(false) };
  }
  if (schema.exclusiveMinimum === true) schema = { ...schema, exclusiveMinimum: schema.minimum };
  if (schema.exclusiveMaximum === true) schema = { ...schema, exclusiveMaximum: schema.maximum };
  if (schema.nullable === true && schema.type !== undefined) {
    const { nullable: _nullable, ...rest } = schema;
    schema = { ...rest, type: [schema.type, 'null'].flat() };
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
  }
  if ('example' in schema && !('examples' in schema)) {
    const { example, ...rest } = schema;
    schema = { ...rest, examples: [example] };
  }
  if (!isObject(schema.properties)) return schema;
  const { properties } = schema;
  const flagged = Object.keys(properties).filter(
    (key) => isObject(properties[key]) && properties[key].required === true,
  );
  if (flagged.length > 0) schema = { ...schema, required: [schema.required ?? [], flagged].flat() };
  return schema;
}
