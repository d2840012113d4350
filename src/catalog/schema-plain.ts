// Most real schemas use a few everyday keywords, rightly. Those need no rewriting, which would be most of a start.
import { isObject } from '../core/json.ts';

const TYPES = new Set<unknown>(['string', 'object', 'number', 'integer', 'boolean', 'array', 'null']);
const DEEPEST = 12;

/** Whether the rewriter would copy `node` as it is. When in doubt, no. */
export function isPlain(node: unknown, levels = DEEPEST): boolean {
  if (!isObject(node) || levels === 0) return false;
  for (const key in node) if (!isPlainKeyword(key, node[key], levels - 1)) return false;
  return true;
}

function isPlainKeyword(key: string, value: unknown, levels: number): boolean {
  switch (key) {
    case 'type':
      return TYPES.has(value);
    case 'description':
    case 'title':
    case 'format':
      return typeof value === 'string';
    case 'properties':
      if (!isObject(value)) return false;
      for (const name in value) if (!isPlain(value[name], levels)) return false;
      return true;
    case 'required':
      return (
        Array.isArray(value) &&
        value.every((name) => typeof name === 'string') &&
        (value.length < 2 || new Set(value).size === value.length)
      );
    case 'default':
      return isScalar(value);
    case 'items':
    case 'additionalProperties':
      return typeof value === 'boolean' || isPlain(value, levels);
    case 'enum':
      return Array.isArray(value) && value.length > 0 && value.every(isScalar);
    case 'anyOf':
      return Array.isArray(value) && value.length > 0 && value.every((branch) => isPlain(branch, levels));
    case 'minimum':
    case 'maximum':
      return Number.isFinite(value);
    default:
      return false;
  }
}

function isScalar(value: unknown): boolean {
  return typeof value !== 'object' || value === null;
}
