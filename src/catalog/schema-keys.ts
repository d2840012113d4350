// Top-level property keys that the API rejects get other names for the model, and their own back for the server.
import { isObject, type JsonObject } from '../core/json.ts';

const LEGAL = /^[\w.-]{1,64}$/;
const NONE = Object.freeze({});
const IN_WORDS: Record<string, string> = { '<': '_lt', '>': '_gt', '=': '_eq', '!': '_not' };
/** These speak of properties by their old names. The server still enforces them. */
const ABOUT_KEYS = /^(dependentRequired|dependentSchemas|propertyNames|if|then|else|not)$/;

export function renameKeys(schema: JsonObject): { schema: JsonObject; renamedKeys: Record<string, string> } {
  const { properties } = schema;
  if (!isObject(properties) || Object.keys(properties).every((key) => LEGAL.test(key)))
    return { schema, renamedKeys: NONE };
  const keys = Object.keys(properties);
  const taken = new Set(keys);
  const newNames = new Map<string, string>();
  for (const key of keys.filter((key) => !LEGAL.test(key))) {
    const base = key.replace(/[^\w.-]/g, (character) => IN_WORDS[character] ?? '_').slice(0, 58) || '_';
    let name = base;
    for (let number = 2; taken.has(name); number++) name = `${base}_${number}`;
    taken.add(name);
    newNames.set(key, name);
  }

  const renamed = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !ABOUT_KEYS.test(keyword)));
  renamed.properties = Object.fromEntries(
    Object.entries(properties).map(([key, property]) => {
      const name = newNames.get(key);
      // The title keeps whatever the old key told the model.
      return name ? [name, { ...(isObject(property) ? property : {}), title: key }] : [key, property];
    }),
  );
  if (Array.isArray(schema.required)) renamed.required = schema.required.map((key) => newNames.get(key) ?? key);
  return { schema: renamed, renamedKeys: Object.fromEntries([...newNames].map(([key, name]) => [name, key])) };
}

/** `input` with each key that is in `names` replaced. */
export function withKeys(input: JsonObject, names: Record<string, string>): JsonObject {
  const nameOf = (key: string): string => (Object.hasOwn(names, key) && names[key] !== undefined ? names[key] : key);
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [nameOf(key), value]));
}
