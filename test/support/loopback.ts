// Small HTTP servers that last as long as a world, and a look at what a run left behind.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

export async function listen(world, handler, server = createServer()) {
  server.on('request', async (req, res) => {
    try {
      await handler(req, res);
    } catch {
      res.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.atEnd(() => server.close().closeAllConnections());
  return { server, port: server.address().port, origin: `http://127.0.0.1:${server.address().port}` };
}

export const sendJson = (res, status, value) =>
  res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/** All that toolscout has stored, but for the files whose path matches `except`. */
export const storedText = (world, except = /^$/) =>
  filesIn(world.state)
    .filter((path) => !except.test(path))
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n');
