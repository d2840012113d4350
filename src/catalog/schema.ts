// The steps that make a listed input schema one that the API accepts.
import { isObject, type JsonObject } from '../core/json.ts';
import { LIMITS, megabytes } from '../core/limits.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { renameKeys } from './schema-keys.ts';
import { standardType } from './schema-legacy.ts';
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
  if (isDeeperThan(listed, LIMITS.schemaDepth)) return `its schema is nested over ${LIMITS.schemaDepth} levels`;
  const compound = hasCompoundRoot(listed);
  const root = compound ? flattenRoot(listed) : listed;
  const type = standardType(root.type) ?? 'object';
  if (type !== 'object' && !type.includes('object')) return `its arguments are of type ${type}, and must be an object`;

  const rewriter = new SchemaRewriter(listed);
  const rewritten = rewriter.root(root);
  rewritten.type = 'object';
  const { schema, renamedKeys } = renameKeys(rewritten);
  const json = JSON.stringify(schema);
  if (!isScrubbed && !scrubber.isCleanJson(json)) return adaptSchema(scrubber.json(listed), scrubber, true);
  const bytes = Buffer.byteLength(json);
  if (bytes > LIMITS.schemaBytes) return `its schema is over ${megabytes(LIMITS.schemaBytes)}`;

  const { changes } = rewriter;
  if (compound) changes.add('root flattened');
  if (root.type !== 'object') changes.add('root type added');
  if (schema !== rewritten) changes.add('property keys renamed');
  return { schema, bytes, renamedKeys, changes: Array.from(changes) };
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  for (const key in value) if (isDeeperThan((value as JsonObject)[key], levels - 1)) return true;
  return false;
}
