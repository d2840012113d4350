// Bundles the command and the library into dist/, with the library's types and the licences of what is bundled.
// Dynamic imports become chunks, so a piped run never loads the chat's React.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build, transform } from 'esbuild';
import { ALTERATIONS } from './alterations.js';
import { alterDependencies, collectLicences } from './dependencies.js';

/** All that the library's types consist of. They import nothing else. */
const PUBLIC = ['index', 'query', 'custom-tools', 'hook-types', 'message-types', 'option-types'];

rmSync('dist', { recursive: true, force: true });
const { metafile, outputFiles } = await build({
  entryPoints: {
    main: 'src/frontends/cli/main.ts',
    index: 'src/frontends/sdk/index.ts',
    worker: 'src/search/semantic/worker.ts',
    'script-worker': 'src/scripts/worker.ts',
    'format-worker': 'src/tools/formats/worker.ts',
    conf: 'node_modules/conf/dist/source/index.js',
    yaml: 'node_modules/yaml/browser/dist/public-api.js',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['@vscode/ripgrep'],
  define: { 'process.env.NODE_ENV': '"production"' },
  plugins: [alterDependencies(ALTERATIONS)],
  metafile: true,
  write: false,
  logLevel: 'warning',
});

// esbuild splits only ES modules, and bin/toolscout.cjs can cache the compiled code only of CommonJS.
mkdirSync('dist');
const imports = {
  '#script-worker': './script-worker.js',
  '#format-worker': './format-worker.js',
  '#conf': './conf.js',
  '#yaml': './yaml.js',
};
writeFileSync('dist/package.json', `${JSON.stringify({ type: 'commonjs', imports })}\n`);
copyFileSync('node_modules/quickjs-wasi/quickjs.wasm', 'dist/quickjs.wasm');
for (const { path, text } of outputFiles) {
  const { code } = await transform(text, {
    format: 'cjs',
    platform: 'node',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__url' },
    banner: `"use strict";${text.includes('import.meta.url') ? "const __url=require('node:url').pathToFileURL(__filename).href;" : ''}`,
  });
  writeFileSync(path, code);
}

const licences = [collectLicences(Object.keys(metafile.inputs)), readFileSync('build/quickjs-notices.txt', 'utf8')];
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences.join(`\n${'-'.repeat(80)}\n\n`));

const declare = '--ignoreConfig --declaration --emitDeclarationOnly --noCheck --noResolve --outDir dist/types';
execFileSync(
  process.execPath,
  ['node_modules/typescript/bin/tsc', ...declare.split(' '), ...PUBLIC.map((name) => `src/frontends/sdk/${name}.ts`)],
  { stdio: 'inherit' },
);
