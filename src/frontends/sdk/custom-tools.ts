// Tools that a program writes itself. They form a real MCP server, and so are deferred and searched like any other.

import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { McpSdkServerConfigWithInstance } from './option-types.ts';
import { CLONE } from './options.ts';

/** The fields of a `z.object`, from zod 3 or 4. */
export type ZodShape = Record<string, { _output: unknown } | { _zod: { output: unknown } }>;

export type InferShape<Shape extends ZodShape> = {
  [Key in keyof Shape]: Shape[Key] extends { _zod: { output: infer Output } }
    ? Output
    : Shape[Key] extends { _output: infer Output }
      ? Output
      : never;
};

export interface CallToolResult {
  content: ({ type: string } & Record<string, unknown>)[];
  structuredContent?: unknown;
  isError?: boolean | undefined;
}

export interface ToolExtras {
  annotations?: { title?: string } & Partial<
    Record<`${'readOnly' | 'destructive' | 'idempotent' | 'openWorld'}Hint`, boolean>
  >;
  /** More words to find the tool by. The model does not see them. */
  searchHint?: string;
  alwaysLoad?: boolean;
}

export interface SdkMcpToolDefinition<Shape extends ZodShape = ZodShape> extends ToolExtras {
  name: string;
  description: string;
  inputSchema: Shape;
  handler(input: InferShape<Shape>, extra: { signal: AbortSignal }): Promise<CallToolResult>;
}

export interface SdkMcpServerOptions {
  name: string;
  version?: string;
  instructions?: string;
  tools?: (Omit<SdkMcpToolDefinition, 'handler'> & { handler(input: never, extra: never): Promise<CallToolResult> })[];
  alwaysLoad?: boolean;
}

export function tool<Shape extends ZodShape>(
  name: string,
  description: string,
  inputSchema: Shape,
  handler: SdkMcpToolDefinition<Shape>['handler'],
  extras: ToolExtras = {},
): SdkMcpToolDefinition<Shape> {
  return { ...extras, name, description, inputSchema, handler };
}

export function createSdkMcpServer(options: SdkMcpServerOptions): McpSdkServerConfigWithInstance {
  const { name, version = '1.0.0', instructions, tools = [], alwaysLoad } = options;
  function build(): McpServer {
    const server = new McpServer({ name, version }, { instructions });
    for (const {
      name: toolName,
      description,
      inputSchema,
      annotations,
      handler,
      searchHint,
      alwaysLoad: always,
    } of tools) {
      const _meta = { 'anthropic/searchHint': searchHint, 'anthropic/alwaysLoad': always };
      server.registerTool(
        toolName,
        { description, inputSchema: inputSchema as never, annotations, _meta },
        handler as never,
      );
    }
    return server;
  }
  return { type: 'sdk', name, alwaysLoad, instance: Object.assign(build(), { [CLONE]: build }) };
}
