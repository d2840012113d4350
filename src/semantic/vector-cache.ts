// The vectors of one model on disk, by the text that they were made from. Anything wrong with the file makes it a miss.
// It is a header line, then for each text 16 bytes of its hash and its vector, the most recently used last.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFileSync } from 'atomically';
import type { Embedder } from './embedder.ts';

/** Also changes when the way from a text to its vector does. */
const VERSION = 1;
const KEY_BYTES = 16;
const MOST_KEPT = 30_000;

export class VectorCache {
  readonly #path: string;
  readonly #dimensions: number;
  readonly #vectors = new Map<string, Float32Array>();
  #isChanged = false;

  constructor(data: string, { fingerprint, dimensions }: Omit<Embedder, 'embed'>) {
    this.#path = join(data, 'vectors', `${fingerprint}.bin`);
    this.#dimensions = dimensions;
    const body = this.#read();
    const size = KEY_BYTES + dimensions * Float32Array.BYTES_PER_ELEMENT;
    for (let at = 0; at < body.length; at += size) {
      const key = Buffer.from(body.buffer, at, KEY_BYTES).toString('hex');
      this.#vectors.set(key, new Float32Array(body.buffer, at + KEY_BYTES, dimensions));
    }
  }

  get(text: string): Float32Array | undefined {
    const key = keyOf(text);
    const vector = this.#vectors.get(key);
    if (vector && this.#vectors.delete(key)) this.#vectors.set(key, vector);
    return vector;
  }

  set(text: string, vector: Float32Array): void {
    this.#vectors.set(keyOf(text), vector);
    this.#isChanged = true;
  }

  /** Keeps at least the `inUse` most recently used. */
  save(inUse: number): void {
    if (!this.#isChanged) return;
    this.#isChanged = false;
    const body = Buffer.concat(
      [...this.#vectors]
        .slice(-Math.max(inUse, MOST_KEPT))
        .flatMap(([key, { buffer, byteOffset, byteLength }]) => [
          Buffer.from(key, 'hex'),
          Buffer.from(buffer, byteOffset, byteLength),
        ]),
    );
    try {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      writeFileSync(this.#path, Buffer.concat([Buffer.from(this.#header(body)), body]), { mode: 0o600, fsync: false });
    } catch {
      // The next run makes them again.
    }
  }

  /** A copy, since vectors must start at a multiple of four bytes. */
  #read(): Uint8Array {
    try {
      const bytes = readFileSync(this.#path);
      const split = bytes.indexOf('\n') + 1;
      const body = bytes.subarray(split);
      return new Uint8Array(bytes.toString('utf8', 0, split) === this.#header(body) ? body : []);
    } catch {
      return new Uint8Array();
    }
  }

  #header(body: Uint8Array): string {
    const sha256 = createHash('sha256').update(body).digest('hex');
    return `${JSON.stringify({ version: VERSION, dimensions: this.#dimensions, sha256 })}\n`;
  }
}

function keyOf(text: string): string {
  return createHash('sha256').update(text).digest().toString('hex', 0, KEY_BYTES);
}
