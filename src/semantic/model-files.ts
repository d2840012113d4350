// The files of an embedding model: from the user's folder, or downloaded once.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFileSync } from 'atomically';
import { messageOf } from '../core/errors.ts';
import type { Fetch } from '../core/fetch.ts';
import { bar, progressLines } from '../core/progress.ts';
import type { ModelSource } from '../core/ranking-config.ts';
import { download } from './download.ts';

const TOKENIZER = ['tokenizer.json', 'tokenizer_config.json'] as const;
/** The first is the one that is downloaded. */
const WEIGHTS = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'] as const;

export interface ModelFiles {
  weights: Buffer;
  tokenizer: Buffer;
  tokenizerConfig: Buffer;
}

/** The folder of the model, once all that it lacks has been downloaded. A file is there whole or not at all. */
export async function obtainModel(
  source: ModelSource,
  data: string,
  fetch: Fetch,
  note: (text: string) => void,
): Promise<string> {
  if ('folder' in source) return source.folder;
  const folder = join(data, 'models', source.name);
  const lacking = [...TOKENIZER, WEIGHTS[0]].filter((file) => !existsSync(join(folder, file)));
  const label = `Downloading ${source.name}`;
  if (lacking.length > 0) note(`${label} ${bar(0)}`);
  for (const file of lacking) {
    const url = `${source.endpoint}/${source.name}/resolve/main/${file}`;
    const progress = file === WEIGHTS[0] ? progressLines(label, note, true) : () => {};
    const bytes = await download(url, fetch, progress).catch((error: unknown) => {
      throw new Error(
        `Cannot download ${file} of ${source.name} from ${new URL(url).host}: ${messageOf(error)}. HF_ENDPOINT names a mirror, and TOOLSCOUT_EMBEDDING_DIR a folder that has the model.`,
      );
    });
    mkdirSync(dirname(join(folder, file)), { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, file), bytes);
  }
  return folder;
}

export function readModel(folder: string): ModelFiles {
  function read(...names: string[]): Buffer {
    const path = names.map((name) => join(folder, name)).find(existsSync);
    if (path) return readFileSync(path);
    throw new Error(existsSync(folder) ? `${folder} has no ${names.join(' or ')}.` : `There is no folder ${folder}.`);
  }
  return { weights: read(...WEIGHTS), tokenizer: read(TOKENIZER[0]), tokenizerConfig: read(TOKENIZER[1]) };
}
