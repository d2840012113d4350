// Bundles the command into dist/. Dynamic imports become chunks, so a piped run never loads the chat's React.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

/** Modules that our dependencies import for features we never use, and the exports that stand in for them. */
const UNUSED = {
  'react-devtools-core': 'export default {};',
  'ajv/dist/2020.js': 'export const Ajv2020 = undefined;', // conf's schema option
  'ajv-formats': 'export default () => {};',
  // The MCP client's check of outputSchema, which we leave to the server.
  '@modelcontextprotocol/client/_shims':
    'export const CORS_IS_POSSIBLE = false; export class DefaultJsonSchemaValidator {}',
};

const dropUnused = {
  name: 'drop-unused',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) => (path in UNUSED ? { path, namespace: 'unused' } : undefined));
    bundler.onLoad({ filter: /./, namespace: 'unused' }, ({ path }) => ({ contents: UNUSED[path] }));
  },
};

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { main: 'src/cli/main.ts', worker: 'src/semantic/worker.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  define: { 'process.env.NODE_ENV': '"production"' },
  banner: { js: "import{createRequire as __require}from'node:module';const require=__require(import.meta.url);" },
  plugins: [dropUnused],
  logLevel: 'warning',
});
