// How the platforms that serve Claude differ: model ids, headers, and the size of a request.
import type { ApiConfig } from '../../types/config.ts';
import { parseClaudeVersion } from '../models.ts';

const MB = 1024 * 1024;

export const PLATFORMS = {
  anthropic: { name: 'the API', bodyBytes: 128 * MB, urlVariable: 'ANTHROPIC_BASE_URL' },
  bedrock: { name: 'Amazon Bedrock', bodyBytes: 20 * MB, urlVariable: 'ANTHROPIC_BEDROCK_BASE_URL' },
  mantle: { name: 'Amazon Bedrock', bodyBytes: 20 * MB, urlVariable: 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL' },
  vertex: { name: 'Vertex AI', bodyBytes: 30 * MB, urlVariable: 'ANTHROPIC_VERTEX_BASE_URL' },
  foundry: { name: 'Microsoft Foundry', bodyBytes: 32 * MB, urlVariable: 'ANTHROPIC_FOUNDRY_BASE_URL' },
} as const;

/** Vertex and Bedrock know these only with their dates. */
const DATES = new Map([
  ['claude-sonnet-4-5', '20250929'],
  ['claude-haiku-4-5', '20251001'],
  ['claude-opus-4-5', '20251101'],
]);

/** The platform's id for one of Anthropic's. Any other, such as an ARN or a deployment's name, stays as written. */
export function platformModelId(api: ApiConfig, model: string): string {
  const [, name, written] = /^(claude-[a-z\d-]+?)(?:-(\d{8}))?$/.exec(model) ?? [];
  if (!name) return model;
  const date = written ?? DATES.get(name);
  if (api.provider === 'vertex') return date ? `${name}@${date}` : name;
  if (api.provider === 'mantle') return `anthropic.${name}`;
  if (api.provider !== 'bedrock') return model;
  const suffix = date ? `-${date}-v1:0` : name === 'claude-opus-4-6' ? '-v1' : '';
  return `${api.aws.region.startsWith('us-gov-') ? 'us-gov' : 'global'}.anthropic.${name}${suffix}`;
}

/** The headers that depend on the request. They replace custom ones, so the user's betas are repeated. */
export function platformHeaders(api: ApiConfig, model: string, searchesNatively: boolean): Record<string, string> {
  const onBedrock = api.provider === 'bedrock';
  const search = onBedrock ? 'tool-search-tool-2025-10-19' : api.thirdPartyHost && 'advanced-tool-use-2025-11-20';
  const betas = [...new Set([api.headers['anthropic-beta'], ...api.betas, searchesNatively && search])]
    .filter(Boolean)
    .join(',');
  // Bedrock serves the SDK's version of the API only from Claude 4.7 on.
  const isOld = onBedrock && (parseClaudeVersion(model) ?? Number.POSITIVE_INFINITY) < 4.7;
  return { ...(betas && { 'anthropic-beta': betas }), ...(isOld && { 'anthropic-version': 'bedrock-2023-05-31' }) };
}

/** Why no request can be made, if so. */
export function whyNoModel(api: ApiConfig): string | undefined {
  const hasKey = api.credential !== undefined || 'authorization' in api.headers || 'x-api-key' in api.headers;
  if (api.provider === 'anthropic' && !hasKey)
    return 'There is no API key. Set ANTHROPIC_API_KEY; keys are made at platform.claude.com.';
  if (api.provider === 'vertex' && !api.project)
    return 'CLAUDE_CODE_USE_VERTEX is set, but there is no project. Set ANTHROPIC_VERTEX_PROJECT_ID.';
  if (api.provider !== 'foundry') return undefined;
  if (!api.baseUrl)
    return 'CLAUDE_CODE_USE_FOUNDRY is set, but there is no address. Set ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL.';
  if (hasKey || api.skipAuth) return undefined;
  return 'CLAUDE_CODE_USE_FOUNDRY is set, but there is no key. Set ANTHROPIC_FOUNDRY_API_KEY, or ANTHROPIC_FOUNDRY_AUTH_TOKEN to a Microsoft Entra token.';
}
