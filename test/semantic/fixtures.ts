// Gives a world the real runtime and model, which `fetch.sh` puts in the folder that TOOLSCOUT_TEST_SEMANTIC names.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';

export function fetched(part) {
  const folder = process.env.TOOLSCOUT_TEST_SEMANTIC;
  if (!folder) throw new Error('Run test/semantic/fetch.sh FOLDER, and set TOOLSCOUT_TEST_SEMANTIC to that folder.');
  return resolve(folder, part);
}

export function giveRuntime(world) {
  mkdirSync(world.state, { recursive: true });
  symlinkSync(fetched('runtime'), join(world.state, 'runtime'));
}

export function giveModel(world) {
  giveRuntime(world);
  world.env.TOOLSCOUT_EMBEDDING_DIR = fetched('model');
}
