// Bundles the command and the library into dist/, with the library's types and the licences of what is bundled.
// Dynamic imports become chunks, so a piped run never loads the chat's React.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Modules that a dependency imports for a feature we never use: the importer, and the exports that stand in. */
const UNUSED = {
  'react-devtools-core': ['ink', 'export default {};'],
  'ajv/dist/2020.js': ['conf', 'export const Ajv2020 = undefined;'], // Its schema option.
  '../locales/index.js': ['zod', 'export {};'], // Its messages in other languages.
  semver: ['conf', 'export default {};'], // Its migrations option.
  'ajv-formats': ['conf', 'export default {};'],
  // The check of outputSchema, which we leave to the server.
  '@modelcontextprotocol/client/_shims': [
    '@modelcontextprotocol/client',
    'export const CORS_IS_POSSIBLE = false; export class DefaultJsonSchemaValidator {}',
  ],
};
/** All that the library's types consist of. They import nothing else. */
const PUBLIC = ['index', 'query', 'custom-tools', 'message-types', 'option-types'];

const packageOf = (path) =>
  /^(.*node_modules\/((?:@[^/]+\/)?[^/]+))\//.exec(path.replaceAll('\\', '/'))?.slice(1) ?? [];

const dropUnused = {
  name: 'drop-unused',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]|locales/ }, ({ path, importer }) =>
      Object.hasOwn(UNUSED, path) && UNUSED[path][0] === packageOf(importer)[1]
        ? { path, namespace: 'unused' }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, ({ path }) => ({ contents: UNUSED[path][1] }));
  },
};

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[sc]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { main: 'src/cli/main.ts', index: 'src/sdk/index.ts', worker: 'src/semantic/worker.ts' },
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
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  plugins: [dropUnused],
  metafile: true,
  logLevel: 'warning',
});

const bundled = new Set(Object.keys(metafile.inputs).flatMap((path) => packageOf(path)[0] ?? []));
writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  `${[...bundled]
    .sort()
    .map(licenceOf)
    .join(`\n\n${'-'.repeat(80)}\n\n`)}\n`,
);

const declare = '--ignoreConfig --declaration --emitDeclarationOnly --noCheck --noResolve --outDir dist/types';
execFileSync(
  process.execPath,
  ['node_modules/typescript/bin/tsc', ...declare.split(' '), ...PUBLIC.map((name) => `src/sdk/${name}.ts`)],
  { stdio: 'inherit' },
);
