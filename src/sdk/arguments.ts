// A JSON object that the user types, such as the arguments of a call.
import { z } from 'zod';
import { JsonFile } from '../config/json-file.ts';
import type { JsonObject } from '../core/json.ts';

const schema = z.record(z.string(), z.unknown(), { error: 'must be a JSON object, in { }' });

export function parseObject(what: string, json: string): JsonObject {
  // The parser's objects have no prototype, which the schema validator needs.
  return structuredClone(new JsonFile(what, json).read(schema));
}
