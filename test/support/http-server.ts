// Runs a spec of mcp-server.js on loopback: Streamable HTTP at /mcp, and SSE at /sse.
// With `spec.sseOnly`, a status, /mcp is SSE too, and answers a POST with that status.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer } from './mcp-server.js';

/** `spec.guard(req, res)` sees each request first, and returns true if it has answered it. */
export async function serveOverHttp(spec) {
  const sessions = new Map();
  const headers = [];

  async function serve(req, res) {
    headers.push(req.headers);
    if (await spec.guard?.(req, res)) return;
    const { pathname, searchParams } = new URL(req.url, 'http://localhost');
    const id = req.headers['mcp-session-id'] ?? searchParams.get('sessionId');
    if (id && !sessions.has(id)) return res.writeHead(404).end('Session not found');
    if (pathname === '/messages') return sessions.get(id).handlePostMessage(req, res);
    if (id) return sessions.get(id).handleRequest(req, res);
    if (spec.sseOnly && req.method === 'POST') return res.writeHead(spec.sseOnly).end('Cannot POST');
    if (pathname === '/sse' || spec.sseOnly) {
      const transport = new SSEServerTransport('/messages', res);
      sessions.set(transport.sessionId, transport);
      return createServer(spec).connect(transport);
    }
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (fresh) => sessions.set(fresh, transport),
    });
    await createServer(spec).connect(transport);
    return transport.handleRequest(req, res);
  }

  const http = createHttpServer((req, res) => serve(req, res).catch(() => res.destroy()));
  /** Resolves when a client in this process has noticed: that takes a turn of the event loop. */
  async function hangUp() {
    http.closeAllConnections();
    for (let turns = 0; turns < 3; turns++) await setImmediate();
  }

  await once(http.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${http.address().port}`,
    headers,
    expire: () => sessions.clear(),
    /** As a restart would. */
    async forget() {
      sessions.clear();
      await hangUp();
    },
    async close() {
      http.close();
      await hangUp();
    },
  };
}
