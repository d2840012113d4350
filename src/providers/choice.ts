// Which provider and model a session uses. docs/models.md says the same in words.
import type { Config, ModelChoice } from '../types/config.ts';
import { isClaudeName } from './models.ts';

/**
 * `chosen` is what the user has picked since the start, and `stored` what the session last used. The model is empty
 * if nothing names one, since only Anthropic's API has a default.
 */
export function resolveModel(
  config: Pick<Config, 'provider' | 'model' | 'givenModel'>,
  chosen: Partial<ModelChoice>,
  stored: ModelChoice | undefined,
): ModelChoice {
  const named = chosen.model ?? config.givenModel;
  const kept = named && isClaudeName(named) ? undefined : stored?.provider;
  const provider = chosen.provider ?? config.provider ?? kept ?? 'anthropic';
  const own = stored?.provider === provider ? stored.model : undefined;
  // ANTHROPIC_MODEL and Claude Code's settings name a model of Anthropic's.
  const model = provider === 'anthropic' ? (chosen.model ?? config.model ?? own ?? 'default') : (named ?? own);
  return { provider, model: model ?? '' };
}
