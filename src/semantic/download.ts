// Fetches one public file. A model hub answers with redirects to wherever the bytes are.
import type { Fetch } from '../core/fetch.ts';
import { megabytes } from '../core/limits.ts';

const MOST_REDIRECTS = 5;
const SILENCE_MS = 60_000;
const LARGEST_BYTES = 1024 ** 3;

export async function download(
  url: string,
  fetch: Fetch,
  onProgress: (done: number, total: number) => void,
): Promise<Buffer> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error(`nothing came for ${SILENCE_MS / 1000} s`)), SILENCE_MS);
  try {
    const response = await follow(url, fetch, silence.signal);
    const total = Number(response.headers.get('content-length'));
    const chunks: Uint8Array[] = [];
    let done = 0;
    for await (const chunk of response.body ?? []) {
      timer.refresh();
      chunks.push(chunk);
      done += chunk.length;
      if (done > LARGEST_BYTES) throw new Error(`it is larger than ${megabytes(LARGEST_BYTES)}`);
      if (done < total) onProgress(done, total);
    }
    onProgress(done, done);
    return Buffer.concat(chunks);
  } finally {
    clearTimeout(timer);
  }
}

async function follow(url: string, fetch: Fetch, signal: AbortSignal, redirects = 0): Promise<Response> {
  const response = await fetch(url, { signal });
  if (response.status === 200) return response;
  await response.body?.cancel();
  const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
  if (!location) throw new Error(`the answer was HTTP ${response.status}`);
  if (redirects === MOST_REDIRECTS) throw new Error('too many redirects');
  const next = new URL(location, url);
  if (new URL(url).protocol === 'https:' && next.protocol !== 'https:') throw new Error('it redirects away from HTTPS');
  return follow(next.href, fetch, signal, redirects + 1);
}
