// The MCP project's own servers, from node_modules. The memory server keeps its graph beside the world's project.
import { join } from 'node:path';
import { ROOT } from './world.ts';

export function configureReferenceServers(world, names) {
  const toEntry = (name) => ({
    command: process.execPath,
    args: [
      join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
      ...(name === 'filesystem' ? [world.cwd] : []),
    ],
    env: { MEMORY_FILE_PATH: join(world.dir, 'memory.jsonl') },
  });
  world.configure(Object.fromEntries(names.map((name) => [name, toEntry(name)])));
}
