// Makes the README's picture: the built chat on the reference servers, with the model's side played by the fake API.
// Usage: npm run picture
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, find } from '../support/api.ts';
import { configureReferenceServers } from '../support/reference-servers.ts';
import { script } from '../support/scripts.ts';
import { chat } from '../support/terminal.ts';
import { jsonLines, ROOT, World } from '../support/world.ts';
import { drawTerminal } from './svg.ts';

const CUSTOMERS = 2000;
const CODE = `const csv = await tools.Read({ file_path: 'customers.csv' });
const entities = csv.split('\\n').slice(1).map((line) => {
  const [name, ...observations] = line.split(',');
  return { name, entityType: 'customer', observations };
});
const saved = await tools.mcp__memory__create_entities({ entities });
return saved.entities.length;`;

const world = new World();
try {
  const rows = Array.from({ length: CUSTOMERS }, (_, at) => `customer-${at},Lisbon,buyer${at}@example.com`);
  world.write('customers.csv', ['name,city,email', ...rows].join('\n'));
  configureReferenceServers(world, ['filesystem', 'memory', 'everything']);
  await world.script([
    [find('create entities in the knowledge graph'), call('Read', { file_path: 'customers.csv', limit: 3 })],
    script(CODE),
    'All **2,000 customers** are now in the memory server.',
  ]);
  const screen = await chat(world, ['--allowedTools', 'mcp__memory'], {
    columns: 92,
    rows: 40,
    env: { HOME: world.dir },
  });
  await screen.shows('3/3 servers');
  await screen.enter('Copy the customers in customers.csv into the memory server');
  await screen.shows(/in the memory server\.\s+> Ask anything/);
  assert.equal(jsonLines(world.read('../memory.jsonl')).length, CUSTOMERS);
  writeFileSync(join(ROOT, 'docs/chat.svg'), drawTerminal(screen.xterm, 'A search and a script in the toolscout chat'));
} finally {
  await world.close();
}
