// Catalogs made in the test's own process, and as files.
import { adaptTools } from '../../src/catalog/adapt.ts';
import { Catalog } from '../../src/catalog/catalog.ts';
import { Scrubber } from '../../src/core/scrubber.ts';

/** `servers` is `{name: {tools, instructions}}`, as for a world. */
export async function catalogOf(servers) {
  const options = { descriptionLength: 2048, scrubber: new Scrubber([]) };
  const states = [];
  for (const [name, { tools, instructions = '' }] of Object.entries(servers))
    states.push({ name, status: 'connected', instructions, prompts: [], ...(await adaptTools(name, tools, options)) });
  return new Catalog(states);
}

/** The arguments that give a command these servers' tools as a file. */
export function catalogFile(world, servers) {
  const tools = Object.entries(servers).flatMap(([server, spec]) => spec.tools.map((tool) => ({ server, ...tool })));
  return ['--catalog', world.write('catalog.json', tools)];
}
