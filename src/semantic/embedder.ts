// Text becomes a vector of length 1: the mean of the model's states for its tokens.
import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { head } from '../core/text.ts';
import type { ModelFiles } from './model-files.ts';
import type { Runtime } from './runtime.ts';

const MOST_TOKENS = 128;
const LONGEST_TEXT = 1000;
const MOST_THREADS = 4;

export interface Embedder {
  /** Differs between any two models, so that their vectors are never mixed. */
  fingerprint: string;
  dimensions: number;
  embed(text: string): Promise<Float32Array>;
}

export async function createEmbedder(runtime: Runtime, files: ModelFiles): Promise<Embedder> {
  const tokenizer = new runtime.Tokenizer(JSON.parse(`${files.tokenizer}`), JSON.parse(`${files.tokenizerConfig}`));
  const session = await runtime.InferenceSession.create(files.weights, {
    // Half of the machine is left to the chat and its servers.
    intraOpNumThreads: Math.max(1, Math.min(MOST_THREADS, availableParallelism() >> 1)),
  });

  // One text at a time: in a quantized model, a vector would depend on the rest of its batch.
  async function embed(text: string): Promise<Float32Array> {
    const all = tokenizer.encode(head(text, LONGEST_TEXT)).ids;
    const ids = all.length > MOST_TOKENS ? [...all.slice(0, MOST_TOKENS - 1), ...all.slice(-1)] : all;
    const inputs = session.inputNames.map((name) => {
      const values = name === 'input_ids' ? ids : ids.map(() => (name === 'attention_mask' ? 1 : 0));
      return [name, new runtime.Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const states = (await session.run(Object.fromEntries(inputs)))[session.outputNames[0] ?? ''];
    if (states?.dims.length !== 3) throw new Error('it does not give a vector for each token');
    return pool(states.data, states.dims[2] ?? 0);
  }

  const hash = createHash('sha256').update(files.weights).update(files.tokenizer).update(files.tokenizerConfig);
  return { fingerprint: hash.digest('hex').slice(0, 32), dimensions: (await embed('tool')).length, embed };
}

function pool(states: Float32Array, dimensions: number): Float32Array {
  const vector = new Float32Array(dimensions);
  for (let start = 0; start < states.length; start += dimensions)
    for (let at = 0; at < dimensions; at++) vector[at] = (vector[at] ?? 0) + (states[start + at] ?? 0);
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}
