#!/usr/bin/env node
// Runs dist/main.js, and keeps V8's compiled code beside it, which Node 20 cannot do by itself. A build or an upgrade
// replaces dist/ whole, and V8 refuses code that another version made. Where dist/ is read-only, nothing is kept.
const { mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { basename, dirname, join } = require('node:path');
const { cachedDataVersionTag, setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

// In a short run, V8's optimizing compiler and its early collections cost more than they save. Only the loops over a
// large catalog repay the compiler, and only Node 20 has a flag that keeps it to those.
const [THRIFTY_COMPILER, USUAL_COMPILER] = process.version.startsWith('v20.')
  ? ['--interrupt-budget=800000 --no-turbo-inlining', '--interrupt-budget=67584 --turbo-inlining']
  : ['--no-turbofan', '--turbofan'];
const SHORT_RUN_FLAGS = `${THRIFTY_COMPILER} --heap-growing-percent=900`;
const USUAL_FLAGS = `${USUAL_COMPILER} --heap-growing-percent=0`;
let mayBeShort = process.argv.includes('-p') || process.argv.includes('--print');

/** Compiled code, Node's own included, is valid only under the usual flags. So they hold while modules load. */
function useUsualFlagsBriefly() {
  if (!mayBeShort) return;
  setFlagsFromString(USUAL_FLAGS);
  setImmediate(() => mayBeShort && setFlagsFromString(SHORT_RUN_FLAGS));
}
setTimeout(() => {
  useUsualFlagsBriefly();
  mayBeShort = false;
}, 5000).unref();

const DIST = join(__dirname, '..', 'dist');
const CACHE = join(DIST, '.compiled', String(cachedDataVersionTag()));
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
  useUsualFlagsBriefly();
  const path = join(CACHE, basename(filename));
  const cachedData = attempt(() => readFileSync(path));
  const script = new Script(Module.wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
  hasMissed ||= script.cachedDataRejected !== false;
  scripts.set(path, script);
  return script.runInThisContext()(module.exports, Module.createRequire(filename), module, filename, DIST);
};

/** At exit, the functions that ran are compiled too. A miss means a new kind of run, which used more of every chunk. */
function save() {
  useUsualFlagsBriefly();
  mkdirSync(CACHE, { recursive: true });
  for (const [path, script] of scripts) {
    writeFileSync(`${path}.${process.pid}`, script.createCachedData());
    renameSync(`${path}.${process.pid}`, path);
  }
}
process.on('exit', () => hasMissed && attempt(save));

require('../dist/main.js');
