// The embedding process. Native code runs only here, so it can neither stall the chat nor take it down.
import { rmSync } from 'node:fs';
import { messageOf } from '../core/errors.ts';
import { createFetch } from '../core/fetch.ts';
import { progressLines } from '../core/progress.ts';
import { count } from '../core/text.ts';
import { createEmbedder } from './embedder.ts';
import { obtainModel, readModel } from './model-files.ts';
import type { Report, Request, Start } from './protocol.ts';
import { loadRuntime } from './runtime.ts';
import { VectorCache } from './vector-cache.ts';
import { VectorIndex } from './vector-index.ts';

function tell(report: Report): void {
  // The callback takes the error of a parent that has just gone.
  process.send?.(report, undefined, undefined, () => {});
}

function note(text: string): void {
  tell({ kind: 'note', text });
}

async function open({ model, data, proxies }: Start): Promise<VectorIndex> {
  const runtime = loadRuntime(data);
  const folder = await obtainModel(model, data, createFetch(proxies), note);
  const embedder = await createEmbedder(runtime, readModel(folder)).catch((error: unknown) => {
    // A download may have been some proxy's error page, which must not be kept for good.
    if ('name' in model) rmSync(folder, { recursive: true, force: true });
    throw new Error(`Cannot use the model ${'name' in model ? model.name : `in ${folder}`}: ${messageOf(error)}`);
  });
  const index = new VectorIndex(embedder, new VectorCache(data, embedder));
  process.on('exit', () => index.save());
  return index;
}

async function serve(index: VectorIndex, request: Request): Promise<void> {
  const { kind } = request;
  if (kind === 'query')
    tell({ kind: 'answer', id: request.id, similarities: await index.similarities(request.catalog, request.query) });
  if (kind !== 'index') return;
  const { catalog, texts } = request;
  const progress = progressLines(`Embedding ${count(texts.length, 'tool')}`, note);
  if (await index.fill(catalog, texts, progress)) tell({ kind: 'indexed', catalog });
}

function fail(error: unknown): void {
  tell({ kind: 'failed', message: messageOf(error) });
}

let opened: Promise<VectorIndex> | undefined;
process.on('message', (request: Request) => {
  if (request.kind === 'start') opened = open(request);
  opened?.then((index) => serve(index, request)).catch(fail);
});
// A terminal signals the whole group. This process ends when its parent lets go, with its work so far saved.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();
