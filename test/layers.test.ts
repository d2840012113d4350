import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/world.ts';

const LAYERS = [
  ['core'],
  ['config', 'catalog', 'session', 'model', 'permissions'],
  ['mcp', 'context', 'tools', 'semantic'],
  ['agent', 'gateway'],
  ['sdk'],
  ['ui'],
  ['cli'],
];
const SOURCE = join(ROOT, 'src');

const folderOf = (path) => relative(SOURCE, path).split(sep)[0];
const layerOf = (folder) => LAYERS.findIndex((folders) => folders.includes(folder));
const files = readdirSync(SOURCE, { recursive: true })
  .filter((name) => /\.tsx?$/.test(name))
  .map((name) => ({ name, folder: folderOf(join(SOURCE, name)), text: readFileSync(join(SOURCE, name), 'utf8') }));
const imports = files.flatMap((file) =>
  [...file.text.matchAll(/^(?:import|export)( type)?\b[^;]*?from '([^']+)'|import\('([^']+)'\)/gm)].map(
    ([, type, a, b]) => ({ ...file, isType: Boolean(type), target: a ?? b }),
  ),
);
const foldersUsing = (pattern) => [
  ...new Set(imports.filter(({ target, isType }) => !isType && pattern.test(target)).map(({ folder }) => folder)),
];

test('every folder has a layer', () => {
  expect(files.filter(({ folder }) => layerOf(folder) < 0).map(({ name }) => name)).toEqual([]);
});

test('a folder imports only from the layers above it', () => {
  const own = imports.filter(({ target }) => /^\..*\.tsx?$/.test(target));
  const crossings = own.filter(({ name, folder, target }) => {
    const other = folderOf(resolve(SOURCE, dirname(name), target));
    return other !== folder && layerOf(other) >= layerOf(folder);
  });
  expect(own.length).toBeGreaterThan(100);
  expect(crossings.map(({ name, target }) => `${name} imports ${target}`)).toEqual([]);
});

test('only model calls the API, and only ui uses React', () => {
  expect(foldersUsing(/^@anthropic-ai\//)).toEqual(['model']);
  expect(foldersUsing(/^(react|ink)$/).filter((folder) => folder !== 'ui')).toEqual([]);
});

test('the context manager is pure', () => {
  expect(foldersUsing(/^node:(fs|child_process|http|net|timers)/)).not.toContain('context');
});
