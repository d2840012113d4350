// An MCP server that offers a whole catalog as two tools. One is made for each client; all share the same servers.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { ErrorCode, McpError, type ServerResult } from '@modelcontextprotocol/sdk/types.js';
import type { Catalog } from '../catalog/catalog.ts';
import type { Found } from '../catalog/search.ts';
import { findMistake } from '../catalog/validate.ts';
import { fitDefinitions } from '../context/abridge.ts';
import { describeTools, fitIntroductions } from '../context/introductions.ts';
import { definitionsAsText } from '../context/messages.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { someOf } from '../core/text.ts';
import { failure, type Outcome, type Progress, type RunContext } from '../core/tool.ts';
import { VERSION } from '../core/version.ts';
import { CALL_TOOL, toolSearch } from '../tools/discovery.ts';

/** Clients cut instructions at 2,048 characters, and results at 25,000 tokens. */
const SUMMARY_TOKENS = 450;
const FOUND_TOKENS = 16_000;

export interface Backend {
  scrubber: Scrubber;
  /** Another gateway, which started this one, serves everything already. */
  isIdle: boolean;
  catalog(): Catalog;
  find(query: string, limit: number, signal: AbortSignal): Promise<Found>;
  /** The pipeline, which takes a CallTool as the call behind it. */
  call(call: { name: string; input: JsonObject }, context: RunContext): Promise<Outcome>;
}

export function gatewayServer(backend: Backend): Server {
  const search = toolSearch({ ...backend, fit: (definitions) => fitDefinitions(definitions, FOUND_TOKENS) });
  const server = new Server(
    { name: 'toolscout', version: VERSION },
    { capabilities: { tools: {} }, instructions: summaryOf(backend.catalog()) },
  );
  const tools = [{ ...search.definition, annotations: { readOnlyHint: true } }, CALL_TOOL].map((tool) => ({
    ...tool,
    _meta: { 'anthropic/alwaysLoad': true },
  }));

  async function run(name: string, input: JsonObject, context: RunContext): Promise<JsonObject> {
    const mistake = name === search.definition.name ? findMistake(search.definition.inputSchema, input) : undefined;
    const running = mistake
      ? failure(mistake)
      : name === search.definition.name
        ? search.run(input, context)
        : backend.call({ name, input }, context);
    const { raw, parts, isError, loaded = [] } = await running;
    return (
      raw ?? {
        content: loaded.length > 0 ? [{ type: 'text', text: definitionsAsText(loaded) }, ...parts] : parts,
        isError,
      }
    );
  }

  // The SDK's typed handlers would rebuild each result, and drop or refuse whatever they do not know.
  server.fallbackRequestHandler = async ({ method, params = {} }, { signal, sendNotification }) => {
    if (method === 'tools/list') return { tools: backend.isIdle ? [] : tools } as ServerResult;
    if (method !== 'tools/call') throw new McpError(ErrorCode.MethodNotFound, 'Method not found');
    const progressToken = params._meta?.progressToken;
    const onProgress = (progress: Progress): void => {
      if (progressToken !== undefined)
        sendNotification({
          method: 'notifications/progress',
          params: { ...backend.scrubber.json(progress), progressToken },
        }).catch(() => {});
    };
    return backend.scrubber.json(
      await run(String(params.name), isObject(params.arguments) ? params.arguments : {}, { signal, onProgress }),
    );
  };
  return server;
}

function summaryOf({ servers, pending }: Catalog): string {
  const wishes = servers
    .filter(({ tools }) => tools.length > 0)
    .map((server) => ({ server, tools: 'topics' as const, instructions: '' }));
  return [
    'ToolSearch finds the tools of these MCP servers, and CallTool runs them. Search before you say that something cannot be done.',
    ...describeTools(fitIntroductions(wishes, SUMMARY_TOKENS)),
    ...(pending.length > 0 ? [`Also, once they have connected: ${someOf(pending, 20)}`] : []),
  ].join('\n');
}
