// The optional packages that run a model. They are loaded from toolscout's own data folder and from nowhere else:
// that works however toolscout was installed, and no project can put its code there.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const PACKAGES = { 'onnxruntime-node': '1', '@huggingface/tokenizers': '0.2' } as const;

export interface Tokenizer {
  encode(text: string): { ids: number[] };
}

export interface Session {
  inputNames: readonly string[];
  outputNames: readonly string[];
  run(inputs: Record<string, unknown>): Promise<Record<string, { data: Float32Array; dims: readonly number[] }>>;
}

/** As much of the two packages as is used. */
export interface Runtime {
  InferenceSession: { create(model: Uint8Array, options: object): Promise<Session> };
  Tensor: new (type: 'int64', data: BigInt64Array, dims: number[]) => unknown;
  Tokenizer: new (tokenizer: object, config: object) => Tokenizer;
}

/** What to tell the user, if the runtime is not installed. */
export function missingRuntime(data: string): string | undefined {
  if (Object.keys(PACKAGES).every((name) => existsSync(join(folderOf(data, name), 'package.json')))) return undefined;
  const packages = Object.entries(PACKAGES).map(([name, version]) => `${name}@${version}`);
  // The only install script fetches CUDA libraries, which are not used.
  const command = `npm install --ignore-scripts --prefix ${quoted(join(data, 'runtime'))} ${packages.join(' ')}`;
  return `Semantic search needs the ONNX runtime, an optional install of about 300 MB. Run:\n${command}`;
}

export function loadRuntime(data: string): Runtime {
  const load = createRequire(join(data, 'runtime', 'package.json'));
  const { InferenceSession, Tensor } = load('onnxruntime-node') as Runtime;
  const { Tokenizer } = load('@huggingface/tokenizers') as Runtime;
  return { InferenceSession, Tensor, Tokenizer };
}

function folderOf(data: string, name: string): string {
  return join(data, 'runtime', 'node_modules', name);
}

function quoted(path: string): string {
  if (process.platform === 'win32') return `"${path}"`;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
