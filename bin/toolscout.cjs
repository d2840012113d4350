#!/usr/bin/env node
// Runs dist/main.js, and keeps V8's compiled code beside it, which Node 20 cannot do by itself. A build or an upgrade
// replaces dist/ whole, and V8 refuses code that another version made. Where dist/ is read-only, nothing is kept.
const { mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { basename, dirname, join } = require('node:path');
const { Script } = require('node:vm');

const DIST = join(__dirname, '..', 'dist');
const CACHE = join(DIST, '.compiled', `${process.version}-${process.arch}`);
const scripts = new Map();
let hasMissed = false;

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const loadPlainly = Module._extensions['.js'];
Module._extensions['.js'] = (module, filename) => {
  if (dirname(filename) !== DIST) return loadPlainly(module, filename);
  const path = join(CACHE, basename(filename));
  const cachedData = attempt(() => readFileSync(path));
  const script = new Script(Module.wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
  hasMissed ||= script.cachedDataRejected !== false;
  scripts.set(path, script);
  return script.runInThisContext()(module.exports, Module.createRequire(filename), module, filename, DIST);
};

// At exit, the functions that ran are compiled too. A miss means a new kind of run, which has used more of every chunk.
process.on('exit', () =>
  attempt(() => {
    if (hasMissed) mkdirSync(CACHE, { recursive: true });
    for (const [path, script] of hasMissed ? scripts : []) {
      writeFileSync(`${path}.${process.pid}`, script.createCachedData());
      renameSync(`${path}.${process.pid}`, path);
    }
  }),
);

require('../dist/main.js');
