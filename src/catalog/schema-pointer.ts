// Follows a $ref inside the schema that holds it.
import { unescape as unescapeQuery } from 'node:querystring';
import { isObject, type JsonObject } from '../core/json.ts';

/** What `ref` points to, or `undefined` if that is missing or in another document. */
export function follow(root: JsonObject, ref: string): unknown {
  const [document = '', fragment = ''] = ref.split('#');
  if (document !== '' && document !== root.$id) return findDeclaring(root, ref);
  if (fragment !== '' && !fragment.startsWith('/')) return findDeclaring(root, `#${fragment}`);
  const steps = fragment.split('/').slice(1);
  return steps.reduce<unknown>((node, step) => {
    const key = unescapeStep(step);
    return typeof node === 'object' && node !== null && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;
  }, root);
}

function unescapeStep(step: string): string {
  return unescapeQuery(step).replaceAll('~1', '/').replaceAll('~0', '~');
}

function findDeclaring(node: unknown, id: string): unknown {
  if (typeof node !== 'object' || node === null) return undefined;
  if (isObject(node) && (node.$id === id || (node.$anchor && `#${node.$anchor}` === id))) return node;
  for (const child of Object.values(node)) {
    const found = findDeclaring(child, id);
    if (found) return found;
  }
  return undefined;
}
