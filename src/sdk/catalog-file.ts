// A catalog from a file, in place of live servers: a JSON array of {server, name, description, inputSchema}.
import { resolve } from 'node:path';
import { z } from 'zod';
import { adaptTools } from '../catalog/adapt.ts';
import { Catalog } from '../catalog/catalog.ts';
import { JsonFile } from '../config/json-file.ts';
import { text } from '../config/shapes.ts';
import { UsageError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { ServerState } from '../core/server.ts';
import { count } from '../core/text.ts';
import type { Workbench } from './workbench.ts';

const schema = z.array(
  z.looseObject({ server: text, name: text }, { error: 'must be an object with "server" and "name"' }),
  {
    error: 'must be a list of tools: [{"server": "…", "name": "…", "description": "…", "inputSchema": {…}}]',
  },
);

export async function readCatalog(path: string, { config, scrubber, policy }: Workbench): Promise<Catalog> {
  const file = JsonFile.find(resolve(config.folders.cwd, path));
  if (!file) throw new UsageError(`--catalog: there is no file ${resolve(config.folders.cwd, path)}.`);
  const listed = file.read(schema);
  if (listed.length > LIMITS.catalogTools)
    throw new UsageError(`${file.name} is over the limit of ${count(LIMITS.catalogTools, 'tool')}.`);

  const byServer = new Map<string, unknown[]>(listed.map(({ server }) => [server, []]));
  for (const tool of listed) byServer.get(tool.server)?.push(tool);
  const servers: ServerState[] = [];
  for (const [name, own] of byServer) {
    const { tools, leftOut } = await adaptTools(name, own, {
      descriptionLength: config.mcp.descriptionLength,
      scrubber,
    });
    servers.push({
      name,
      status: 'connected',
      tools: tools.filter((tool) => !policy.hiding(tool)),
      leftOut,
      instructions: '',
      prompts: [],
    });
  }
  return new Catalog(servers);
}
