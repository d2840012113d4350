// The flags and variables that bear on ranking.
import { UsageError } from '../core/errors.ts';
import type { ModelSource, RankingConfig } from '../core/ranking-config.ts';
import type { Flags } from './flags.ts';
import type { Variables } from './variables.ts';

const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';
const HUGGING_FACE = 'https://huggingface.co';

export function readRanking(flags: Flags, variables: Variables): RankingConfig {
  return {
    preload: flags.preload ?? variables.isOn('TOOLSCOUT_PRELOAD'),
    semantic: (flags.semantic ?? variables.isOn('TOOLSCOUT_SEMANTIC')) ? readModel(variables) : undefined,
  };
}

function readModel(variables: Variables): ModelSource {
  const folder = variables.text('TOOLSCOUT_EMBEDDING_DIR');
  if (folder) return { folder };
  const name = variables.text('TOOLSCOUT_EMBEDDING_MODEL') ?? DEFAULT_MODEL;
  // The name becomes part of an address and of a path.
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(name))
    throw new UsageError(
      `${variables.named('TOOLSCOUT_EMBEDDING_MODEL')} must be a name such as ${DEFAULT_MODEL}. For a folder, set TOOLSCOUT_EMBEDDING_DIR.`,
    );
  const endpoint = variables.text('HF_ENDPOINT') ?? HUGGING_FACE;
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
    throw new UsageError(`${variables.named('HF_ENDPOINT')} must be an address, such as ${HUGGING_FACE}.`);
  return { name, endpoint: endpoint.replace(/\/+$/, '') };
}
