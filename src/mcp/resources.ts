// A server's resources, offered as two more of its tools: so they are deferred, found and permitted like the rest.
import { isObject, type JsonObject } from '../core/json.ts';
import type { Asking, Link } from './link.ts';

const LIST = 'list_mcp_resources';
const READ = 'read_mcp_resource';

const TOOLS = [
  {
    name: LIST,
    description: 'List the resources that this server offers, with their URIs.',
    inputSchema: { type: 'object', properties: {} },
  },
  {
    name: READ,
    description: 'Read one of the resources of this server by its URI.',
    inputSchema: { type: 'object', properties: { uri: { type: 'string' } }, required: ['uri'] },
  },
];

/** The tools to add to those that the server `listed`, whose own names come first. */
export function resourceTools(listed: readonly unknown[]): typeof TOOLS {
  return TOOLS.filter(({ name }) => !listed.some((tool) => isObject(tool) && tool.name === name));
}

/** Gives a result in the form of a tool's. */
export async function callResourceTool(
  link: Link,
  name: string,
  input: JsonObject,
  asking: Asking,
): Promise<JsonObject> {
  if (name === READ) {
    const { contents } = await link.request('resources/read', { uri: input.uri }, asking);
    return { content: [contents ?? []].flat().map((resource) => ({ type: 'resource', resource })) };
  }
  const [resources, templates] = await Promise.all([
    link.list('resources/list', 'resources', asking),
    link.list('resources/templates/list', 'resourceTemplates', asking).catch(() => []),
  ]);
  const lines = [...resources, ...templates]
    .filter(isObject)
    .map(({ uri, uriTemplate, name, description }) =>
      [uri ?? uriTemplate, name, description].filter(Boolean).join(' - '),
    );
  return { content: [{ type: 'text', text: lines.join('\n') || 'This server lists no resources.' }] };
}
