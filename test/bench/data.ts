// The catalogs and queries that the ranking benchmarks run on. docs/ranking.md describes the folder.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { adaptTools } from '../../src/catalog/adapt.ts';
import { Catalog } from '../../src/catalog/catalog.ts';
import { Scrubber } from '../../src/core/scrubber.ts';
import { jsonLines } from '../support/world.ts';

const PUBLIC_SETS = ['livemcp-agent', 'livemcp-keywords', 'livemcp-tasks', 'bfcl-live', 'metatool', 'seal-tools'];

const read = (...path) => readFileSync(join(...path), 'utf8');

async function catalogOf(servers) {
  const options = { descriptionLength: 2048, scrubber: new Scrubber([]) };
  const states = [];
  for (const { name, tools, instructions = '' } of servers)
    states.push({ name, status: 'connected', instructions, prompts: [], ...(await adaptTools(name, tools, options)) });
  return new Catalog(states);
}

export function publicCatalog(folder, name) {
  const listed = JSON.parse(read(folder, 'retrieval', `${name}.catalog.json`));
  const servers = new Map(listed.map(({ server }) => [server, []]));
  for (const tool of listed) servers.get(tool.server).push(tool);
  return catalogOf([...servers].map(([name, tools]) => ({ name, tools })));
}

export function realCatalog(folder) {
  const files = readdirSync(join(folder, 'servers')).sort();
  return catalogOf(
    files.map((file) => ({ ...JSON.parse(read(folder, 'servers', file)), name: basename(file, '.json') })),
  );
}

export const publicQueries = (folder, name) => jsonLines(read(folder, 'retrieval', `${name}.queries.jsonl`));

export const promptsWithoutTool = () =>
  read(import.meta.dirname, 'no-tool.prompts.txt')
    .trim()
    .split('\n');

/** The six public sets, then the everyday queries over the real servers. */
export async function* querySets(folder) {
  for (const name of PUBLIC_SETS) {
    const catalog = await publicCatalog(folder, name.replace(/^livemcp-.*/, 'livemcp'));
    yield { name, isPublic: true, catalog, queries: publicQueries(folder, name) };
  }
  const queries = jsonLines(read(import.meta.dirname, 'everyday.queries.jsonl'));
  yield { name: 'everyday', isPublic: false, catalog: await realCatalog(folder), queries };
}
