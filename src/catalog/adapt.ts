// Turns whatever a server lists into tools that the API accepts. One that cannot be adapted is left out alone.
// This runs for every tool at every start, so it avoids spreads and passes over a schema as few times as it can.
import { setImmediate as pause } from 'node:timers/promises';
import { isObject, type JsonObject } from '../core/json.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { cut } from '../core/text.ts';
import { BYTES_PER_TOKEN } from '../core/tokens.ts';
import type { LeftOut, Origin, Tool } from '../core/tool.ts';
import { fullNameOf, modelNameOf, spellingsOf } from './names.ts';
import { adaptSchema } from './schema.ts';

const BETWEEN_PAUSES_MS = 0.3;
const LONGEST_NAME = 512;
const LARGEST_RESULT_CHARS = 500_000;
const FRAME_BYTES = JSON.stringify({ name: '', description: '', input_schema: 0 }).length - 1;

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
  let pauseAt = performance.now() + BETWEEN_PAUSES_MS;
  for (let index = 0; index < listed.length; index++) {
    if (index % 4 === 0 && performance.now() > pauseAt) {
      await pause();
      pauseAt = performance.now() + BETWEEN_PAUSES_MS;
    }
    const entry = listed[index];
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
function adaptTool(
  origin: Origin,
  entry: JsonObject,
  siblings: Set<string>,
  { scrubber, descriptionLength }: Adapting,
): Tool | string {
  if (origin.tool.length > LONGEST_NAME) return `its name is over ${LONGEST_NAME} characters`;
  const adapted = adaptSchema(entry.inputSchema ?? {}, scrubber);
  if (typeof adapted === 'string') return adapted;

  const meta = isObject(entry._meta) ? entry._meta : undefined;
  const whole = textOf(entry.description, scrubber) || textOf(entry.title, scrubber);
  const hint = textOf(meta?.['anthropic/searchHint'], scrubber);
  const description = cut(whole, descriptionLength);
  const fullName = fullNameOf(origin);
  const name = modelNameOf(origin, fullName);
  const tool: Tool = {
    server: origin.server,
    tool: origin.tool,
    fullName,
    spellings: name === fullName ? [fullName] : spellingsOf(origin, siblings),
    definition: { name, description, inputSchema: adapted.schema, origin },
    tokens: Math.ceil((FRAME_BYTES + name.length + Buffer.byteLength(description) + adapted.bytes) / BYTES_PER_TOKEN),
    searchText: hint ? `${whole}\n${hint}`.trim() : whole,
    renamedKeys: adapted.renamedKeys,
    adaptations: name === fullName ? adapted.changes : ['name aliased', ...adapted.changes],
    asksAlwaysLoad: meta?.['anthropic/alwaysLoad'] === true,
    asksForUser: meta?.['anthropic/requiresUserInteraction'] === true,
  };
  const resultChars = meta?.['anthropic/maxResultSizeChars'];
  if (typeof resultChars === 'number' && resultChars > 0)
    tool.maxResultChars = Math.min(resultChars, LARGEST_RESULT_CHARS);
  return tool;
}

function textOf(value: unknown, scrubber: Scrubber): string {
  return typeof value === 'string' ? scrubber.text(value).trim() : '';
}
