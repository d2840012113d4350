// Rewrites a schema as valid draft 2020-12 by construction: only standard keywords with valid values are copied,
// and every $ref points into the root's $defs, which holds just what is referred to.
import { isObject, type JsonObject } from '../core/json.ts';
import { modernise, standardType } from './schema-legacy.ts';
import { follow } from './schema-pointer.ts';

/** Gives the valid form of a keyword's value, or `undefined` to drop the keyword. */
type Keyword = (value: unknown, rewriter: SchemaRewriter) => unknown;

const where =
  (valid: (value: unknown) => boolean): Keyword =>
  (value) =>
    valid(value) ? value : undefined;
const mapOf =
  (keyword: Keyword, validKey?: (key: string) => boolean): Keyword =>
  (value, rewriter) => {
    if (!isObject(value)) return undefined;
    // The copy has every key as its own already, so that even "__proto__" can be assigned.
    const copy = { ...value };
    for (const key in copy) {
      if (validKey?.(key) === false) delete copy[key];
      else copy[key] = keyword(copy[key], rewriter) ?? [];
    }
    return copy;
  };
const subschema: Keyword = (value, rewriter) => rewriter.subschema(value);
const subschemas: Keyword = (value, rewriter) =>
  Array.isArray(value) && value.length > 0 ? value.map((part) => rewriter.subschema(part)) : undefined;
const names: Keyword = (value) =>
  Array.isArray(value) ? [...new Set(value.filter((name) => typeof name === 'string'))] : undefined;

const KINDS: [keywords: string, Keyword][] = [
  ['type', standardType],
  ['$ref', (value, rewriter) => rewriter.hoist(value)],
  ['properties dependentSchemas', mapOf(subschema)],
  ['patternProperties', mapOf(subschema, isPattern)],
  ['dependentRequired', mapOf(names)],
  ['required', names],
  ['allOf anyOf oneOf prefixItems', subschemas],
  ['items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties', subschema],
  ['not if then else contentSchema', subschema],
  ['title description format contentEncoding contentMediaType', where((value) => typeof value === 'string')],
  ['pattern', where(isPattern)],
  ['minimum maximum exclusiveMinimum exclusiveMaximum', where(Number.isFinite)],
  ['multipleOf', where((value) => typeof value === 'number' && value > 0)],
  ['minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains', where(isCount)],
  ['uniqueItems deprecated readOnly writeOnly', where((value) => typeof value === 'boolean')],
  ['enum examples', where((value) => Array.isArray(value) && value.length > 0)],
  ['const default', (value) => value],
];
const KEYWORDS = new Map(KINDS.flatMap(([keywords, kind]) => keywords.split(' ').map((name) => [name, kind])));

/** These say nothing about the arguments, or are replaced by the new $defs. */
const BOOKKEEPING = new Set(['$schema', '$id', '$anchor', '$comment', '$defs', 'definitions']);

export class SchemaRewriter {
  readonly changes = new Set<string>();
  readonly #document: JsonObject;
  readonly #without: string | undefined;
  readonly #hoisted = new Map<unknown, string>();

  /** References are resolved in `document`. The keyword `without` is dropped everywhere. */
  constructor(document: JsonObject, without?: string) {
    this.#document = document;
    this.#without = without;
  }

  root(node: JsonObject): JsonObject {
    const schema = this.#rewrite(node);
    if (this.#hoisted.size === 0) return schema;
    const definitions: [string, unknown][] = [];
    // Rewriting one definition may hoist more, which the iterator then reaches.
    for (const [target, name] of this.#hoisted) definitions.push([name, this.subschema(target)]);
    return { ...schema, $defs: Object.fromEntries(definitions) };
  }

  subschema(node: unknown): JsonObject | boolean {
    if (typeof node === 'boolean') return node;
    if (isObject(node)) return this.#rewrite(node);
    this.changes.add('invalid keyword values');
    const type = standardType(node);
    return type ? { type } : {};
  }

  hoist(ref: unknown): string | undefined {
    const target = typeof ref === 'string' ? follow(this.#document, ref) : undefined;
    if (!isObject(target)) return undefined;
    if (!this.#hoisted.has(target)) {
      const name = /[\w.-]*$/.exec(String(ref))?.[0] || 'root';
      const taken = [...this.#hoisted.values()].includes(name);
      this.#hoisted.set(target, taken ? `${name}--${this.#hoisted.size}` : name);
    }
    const hoisted = `#/$defs/${this.#hoisted.get(target)}`;
    if (hoisted !== ref) this.changes.add('references moved to $defs');
    return hoisted;
  }

  #rewrite(node: JsonObject): JsonObject {
    const modern = modernise(node);
    if (modern !== node) this.changes.add('keywords of an older dialect');
    const schema: JsonObject = {};
    for (const key in modern) {
      if (BOOKKEEPING.has(key) || key === this.#without) continue;
      const keyword = KEYWORDS.get(key);
      const value = keyword?.(modern[key], this);
      if (value !== undefined) schema[key] = value;
      else if (key === '$ref') this.changes.add('references to nothing');
      else this.changes.add(keyword ? 'invalid keyword values' : 'nonstandard keywords');
    }
    if (schema.type !== modern.type && String(schema.type) !== String(modern.type))
      this.changes.add('nonstandard type names');
    return schema;
  }
}

function isCount(value: unknown): boolean {
  return Number.isInteger(value) && Number(value) >= 0;
}

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && new RegExp(value, 'u').unicode;
  } catch {
    return false;
  }
}
