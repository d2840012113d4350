// Turns whatever a server lists into tools that the API accepts. One that cannot be adapted is left out alone.
import { setImmediate as pause } from 'node:timers/promises';
import { isObject, type JsonObject } from '../core/json.ts';
import { LIMITS, megabytes } from '../core/limits.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { cut } from '../core/text.ts';
import { BYTES_PER_TOKEN, estimateTokens } from '../core/tokens.ts';
import type { LeftOut, Origin, Tool } from '../core/tool.ts';
import { fullNameOf, modelNameOf, spellingsOf } from './names.ts';
import { renameKeys } from './schema-keys.ts';
import { standardType } from './schema-legacy.ts';
import { SchemaRewriter } from './schema-rewriter.ts';
import { flattenRoot, hasCompoundRoot } from './schema-root.ts';

const TOOLS_BETWEEN_PAUSES = 50;
const LONGEST_NAME = 512;
const LARGEST_RESULT_CHARS = 500_000;

export interface Adapting {
  descriptionLength: number;
  scrubber: Scrubber;
}

/** Pauses now and then, so that a chat keeps taking keys while thousands of tools arrive. */
export async function adaptTools(
  server: string,
  listed: readonly unknown[],
  options: Adapting,
): Promise<{ tools: Tool[]; leftOut: LeftOut[] }> {
  const siblings = new Set(listed.map(nameOf));
  const tools = new Map<string, Tool>();
  const leftOut: LeftOut[] = [];
  for (const [index, entry] of listed.entries()) {
    if (index % TOOLS_BETWEEN_PAUSES === TOOLS_BETWEEN_PAUSES - 1) await pause();
    const name = nameOf(entry);
    const tool =
      isObject(entry) && name ? adaptTool({ server, tool: name }, entry, siblings, options) : 'it has no name';
    if (typeof tool === 'string') leftOut.push({ tool: cut(name, 128) || `number ${index + 1}`, reason: tool });
    else if (tools.has(tool.definition.name)) leftOut.push({ tool: name, reason: 'an earlier tool has the same name' });
    else tools.set(tool.definition.name, tool);
  }
  return { tools: [...tools.values()], leftOut };
}

function nameOf(entry: unknown): string {
  return isObject(entry) && typeof entry.name === 'string' ? entry.name : '';
}

/** The tool, or the reason why it is left out. */
function adaptTool(origin: Origin, entry: JsonObject, siblings: Set<string>, options: Adapting): Tool | string {
  const listedSchema = entry.inputSchema ?? {};
  if (origin.tool.length > LONGEST_NAME) return `its name is over ${LONGEST_NAME} characters`;
  if (!isObject(listedSchema)) return 'its input schema is not an object';
  if (isDeeperThan(listedSchema, LIMITS.schemaDepth)) return `its schema is nested over ${LIMITS.schemaDepth} levels`;

  const original = options.scrubber.json(listedSchema);
  const compound = hasCompoundRoot(original);
  const root = compound ? flattenRoot(original) : original;
  const type = standardType(root.type) ?? 'object';
  if (![type].flat().includes('object')) return `its arguments are of type ${type}, and must be an object`;
  const rewriter = new SchemaRewriter(original);
  const { schema, renamedKeys } = renameKeys({ ...rewriter.root(root), type: 'object' });
  const schemaTokens = estimateTokens(schema);
  if (schemaTokens * BYTES_PER_TOKEN > LIMITS.schemaBytes) return `its schema is over ${megabytes(LIMITS.schemaBytes)}`;

  const meta = isObject(entry._meta) ? entry._meta : {};
  const text = (value: unknown): string => (typeof value === 'string' ? options.scrubber.text(value).trim() : '');
  const fullDescription = text(entry.description) || text(entry.title);
  const [name, fullName] = [modelNameOf(origin), fullNameOf(origin)];
  const description = cut(fullDescription, options.descriptionLength);
  const resultChars = meta['anthropic/maxResultSizeChars'];
  return {
    ...origin,
    fullName,
    spellings: spellingsOf(origin, siblings),
    definition: { name, description, inputSchema: schema, origin },
    tokens: schemaTokens + estimateTokens(`{"name":"${name}","description":"${description}","input_schema":}`),
    searchText: [fullDescription, text(meta['anthropic/searchHint'])].filter(Boolean).join('\n'),
    renamedKeys,
    adaptations: [
      ...(name === fullName ? [] : ['name aliased']),
      ...(compound ? ['root flattened'] : []),
      ...(root.type === 'object' ? [] : ['root type added']),
      ...(Object.keys(renamedKeys).length > 0 ? ['property keys renamed'] : []),
      ...rewriter.changes,
    ],
    asksAlwaysLoad: meta['anthropic/alwaysLoad'] === true,
    asksForUser: meta['anthropic/requiresUserInteraction'] === true,
    ...(typeof resultChars === 'number' && resultChars > 0
      ? { maxResultChars: Math.min(resultChars, LARGEST_RESULT_CHARS) }
      : {}),
  };
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}
