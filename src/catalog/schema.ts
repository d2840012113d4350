// The steps that make a listed input schema one that the API accepts.
import { isObject, type JsonObject } from '../core/json.ts';
import { LIMITS, megabytes } from '../core/limits.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { renameKeys } from './schema-keys.ts';
import { standardType } from './schema-legacy.ts';
import { isPlain } from './schema-plain.ts';
import { SchemaRewriter } from './schema-rewriter.ts';
import { flattenRoot, hasCompoundRoot } from './schema-root.ts';

export interface AdaptedSchema {
  schema: JsonObject;
  bytes: number;
  renamedKeys: Record<string, string>;
  changes: string[];
}

/** The schema, or why there can be none. */
export function adaptSchema(listed: unknown, scrubber: Scrubber, isScrubbed = false): AdaptedSchema | string {
  if (!isObject(listed)) return 'its input schema is not an object';
  const changes: string[] = [];
  const standard = asItIs(listed) ?? rewrite(listed, changes);
  if (typeof standard === 'string') return standard;
  const { schema, renamedKeys } = renameKeys(standard);
  if (schema !== standard) changes.push('property keys renamed');

  const json = JSON.stringify(schema);
  if (!isScrubbed && !scrubber.isCleanJson(json)) return adaptSchema(scrubber.json(listed), scrubber, true);
  const bytes = Buffer.byteLength(json);
  if (bytes > LIMITS.schemaBytes) return `its schema is over ${megabytes(LIMITS.schemaBytes)}`;
  return { schema, bytes, renamedKeys, changes };
}

function asItIs(listed: JsonObject): JsonObject | undefined {
  if (listed.type !== 'object' || hasCompoundRoot(listed)) return undefined;
  if (!('$schema' in listed)) return isPlain(listed) ? listed : undefined;
  const { $schema: _dialect, ...rest } = listed;
  return asItIs(rest);
}

/** Adds what it does to `changes`. */
function rewrite(listed: JsonObject, changes: string[]): JsonObject | string {
  if (isDeeperThan(listed, LIMITS.schemaDepth)) return `its schema is nested over ${LIMITS.schemaDepth} levels`;
  const root = hasCompoundRoot(listed) ? flattenRoot(listed) : listed;
  const type = standardType(root.type) ?? 'object';
  if (![type].flat().includes('object')) return `its arguments are of type ${type}, and must be an object`;
  const rewriter = new SchemaRewriter(listed);
  const schema = Object.assign(rewriter.root(root), { type: 'object' });
  if (root !== listed) changes.push('root flattened');
  if (root.type !== 'object') changes.push('root type added');
  changes.push(...rewriter.changes);
  return schema;
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}
