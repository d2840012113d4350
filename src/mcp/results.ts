// What a server returns, as text and bytes. Nothing that it sent is dropped without a word.
import { digest, isObject, type JsonObject } from '../core/json.ts';
import type { Binary, Outcome, Text } from '../core/tool.ts';

export function outcomeOf(result: JsonObject): Outcome {
  const parts = [result.content ?? []].flat().flatMap(partsOf);
  const { structuredContent } = result;
  if (structuredContent != null && !parts.some((part) => repeats(part, structuredContent)))
    parts.push(text(JSON.stringify(structuredContent)));
  return { parts, isError: result.isError === true, raw: result };
}

export function partsOf(block: unknown): (Text | Binary)[] {
  if (!isObject(block)) return [text(typeof block === 'string' ? block : JSON.stringify(block ?? null))];
  if (block.type === 'text' && typeof block.text === 'string') return [text(block.text)];
  if (typeof block.data === 'string' && (block.type === 'image' || block.type === 'audio'))
    return [binary(block.data, block.mimeType)];
  if (block.type === 'resource' && isObject(block.resource)) {
    const { uri, text: body, blob, mimeType } = block.resource;
    if (typeof body === 'string') return [text(`Resource ${uri}:\n${body}`)];
    if (typeof blob === 'string') return [text(`Resource ${uri}:`), binary(blob, mimeType)];
  }
  if (block.type !== 'resource_link') return [text(JSON.stringify(block))];
  return [text(`Link to the resource ${[block.uri, block.name, block.description].filter(Boolean).join(' - ')}`)];
}

/** Most servers send structured content a second time as text: as it is, or the one value that it wraps. */
function repeats(part: Text | Binary, structured: unknown): boolean {
  const values = isObject(structured) ? Object.values(structured) : [];
  const forms = values.length === 1 ? [structured, values[0]] : [structured];
  if (part.type === 'binary') return JSON.stringify(structured).includes(part.data);
  if (forms.includes(part.text)) return true;
  try {
    return forms.map(digest).includes(digest(JSON.parse(part.text)));
  } catch {
    return false;
  }
}

function text(value: string): Text {
  return { type: 'text', text: value };
}

function binary(data: string, mediaType: unknown): Binary {
  return { type: 'binary', data, mediaType: typeof mediaType === 'string' ? mediaType : 'application/octet-stream' };
}
