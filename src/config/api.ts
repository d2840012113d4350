// Where the model runs, and how toolscout proves who is asking. The variables are Claude Code's.

import { UsageError } from '../platform/errors.ts';
import { HEADER_FORM, isHeader } from '../platform/http.ts';
import type { ApiConfig, AwsAccount, Platform } from '../types/config.ts';
import type { Flags } from './flags.ts';
import { findSecrets } from './secrets.ts';
import type { Variables } from './variables.ts';

const ANTHROPIC_URL = 'https://api.anthropic.com';
const CLOUDS = ['foundry', 'bedrock', 'mantle', 'vertex'] as const;

export function readApi(flags: Flags, variables: Variables): ApiConfig {
  const provider = CLOUDS.find((cloud) => variables.isOn(`CLAUDE_CODE_USE_${cloud.toUpperCase()}`)) ?? 'anthropic';
  const skipAuth = provider !== 'anthropic' && variables.isOn(`CLAUDE_CODE_SKIP_${provider.toUpperCase()}_AUTH`);
  const platform = readPlatform(provider, variables);
  const { host } = new URL(platform.baseUrl ?? ANTHROPIC_URL);
  const headers = customHeaders(variables);
  const proxies = variables.proxies();
  const others = ['AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'].map(
    (name) => [name, ('aws' in platform && variables.text(name)) || ''] as const,
  );
  const addresses = [platform.baseUrl, proxies.http, proxies.https].map((url) => ['', url ?? ''] as const);
  return {
    ...platform,
    thirdPartyHost: provider === 'anthropic' && host !== new URL(ANTHROPIC_URL).host ? host : undefined,
    skipAuth,
    credential: readCredential(provider, skipAuth, variables),
    headers,
    proxies,
    secrets: findSecrets([...Object.entries(headers), ...others, ...addresses]),
    maxRetries: variables.number('CLAUDE_CODE_MAX_RETRIES', 0) ?? 5,
    betas: readBetas(flags, variables),
    thinking: {
      budgetTokens:
        flags.thinking === 'disabled' ? 0 : (flags.maxThinkingTokens ?? variables.number('MAX_THINKING_TOKENS', 0)),
      display: flags.thinkingDisplay ?? 'summarized',
    },
  };
}

function readBetas({ betas = [] }: Flags, variables: Variables): string[] {
  const names = [...betas, variables.text('ANTHROPIC_BETAS') ?? ''].flatMap((list) => list.match(/[^\s,]+/g) ?? []);
  const odd = names.find((name) => !/^[\w.-]+$/.test(name));
  if (odd) throw new UsageError(`--betas and ANTHROPIC_BETAS take names with commas, and "${odd}" is none.`);
  return names;
}

function readPlatform(provider: Platform['provider'], variables: Variables): Platform {
  const address = (name: string): string | undefined => {
    const url = variables.text(name);
    if (url === undefined || (/^https?:\/\//i.test(url) && URL.canParse(url))) return url;
    throw new UsageError(`${variables.named(name)} must be an address, such as ${ANTHROPIC_URL}.`);
  };
  /** It becomes part of a host name. */
  const label = (name: string): string | undefined => {
    const value = variables.text(name);
    if (value === undefined || /^[a-z\d-]+$/i.test(value)) return value;
    throw new UsageError(`${variables.named(name)} must be a plain name, of letters, digits and hyphens.`);
  };
  const aws = (): AwsAccount => ({
    region: label('AWS_REGION') ?? label('AWS_DEFAULT_REGION') ?? 'us-east-1',
    keys: awsKeys(variables),
    profile: variables.text('AWS_PROFILE'),
    credentialsFile: variables.text('AWS_SHARED_CREDENTIALS_FILE'),
    configFile: variables.text('AWS_CONFIG_FILE'),
  });

  switch (provider) {
    case 'anthropic':
      return { provider, baseUrl: address('ANTHROPIC_BASE_URL') ?? ANTHROPIC_URL };
    case 'bedrock': {
      const usual = `https://bedrock-runtime.${aws().region}.amazonaws.com`;
      return { provider, baseUrl: address('ANTHROPIC_BEDROCK_BASE_URL') ?? usual, aws: aws() };
    }
    case 'mantle': {
      const usual = `https://bedrock-mantle.${aws().region}.api.aws/anthropic`;
      return { provider, baseUrl: address('ANTHROPIC_BEDROCK_MANTLE_BASE_URL') ?? usual, aws: aws() };
    }
    case 'vertex':
      return {
        provider,
        baseUrl: address('ANTHROPIC_VERTEX_BASE_URL'),
        region: label('CLOUD_ML_REGION') ?? 'global',
        project: ['ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT']
          .map((name) => variables.text(name))
          .find(Boolean),
        keyFile: variables.text('GOOGLE_APPLICATION_CREDENTIALS'),
      };
    case 'foundry': {
      const resource = label('ANTHROPIC_FOUNDRY_RESOURCE');
      const usual = resource && `https://${resource}.services.ai.azure.com/anthropic`;
      return { provider, baseUrl: address('ANTHROPIC_FOUNDRY_BASE_URL') ?? usual };
    }
  }
}

/** A key for Anthropic's own API never goes to a cloud. A gateway in front of one gets ANTHROPIC_AUTH_TOKEN. */
function readCredential(
  provider: Platform['provider'],
  skipAuth: boolean,
  variables: Variables,
): ApiConfig['credential'] {
  const from = (kind: 'bearer' | 'key', variable: string): ApiConfig['credential'] => {
    const value = keyIn(variable, variables);
    return value === undefined ? undefined : { kind, value, variable };
  };
  if (skipAuth) return from('bearer', 'ANTHROPIC_AUTH_TOKEN');
  if (provider === 'anthropic') return from('bearer', 'ANTHROPIC_AUTH_TOKEN') ?? from('key', 'ANTHROPIC_API_KEY');
  if (provider === 'foundry')
    return from('bearer', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN') ?? from('key', 'ANTHROPIC_FOUNDRY_API_KEY');
  return provider === 'vertex' ? undefined : from('key', 'AWS_BEARER_TOKEN_BEDROCK');
}

function awsKeys(variables: Variables): AwsAccount['keys'] {
  const accessKeyId = keyIn('AWS_ACCESS_KEY_ID', variables);
  const secretAccessKey = keyIn('AWS_SECRET_ACCESS_KEY', variables);
  if (!accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, sessionToken: keyIn('AWS_SESSION_TOKEN', variables) };
}

function keyIn(name: string, variables: Variables): string | undefined {
  const key = variables.text(name);
  if (key && /[^\x20-\x7E]/.test(key))
    throw new UsageError(`${variables.named(name)} has a line break or a character that no key has. Copy it again.`);
  return key;
}

function customHeaders(variables: Variables): Record<string, string> {
  const lines = (variables.text('ANTHROPIC_CUSTOM_HEADERS') ?? '').split('\n').map((line) => line.trim());
  const pairs = lines.flatMap((line, at) => {
    if (line === '') return [];
    const [, name = '', value = ''] = /^(.*?)\s*:\s*(.*)$/s.exec(line) ?? [];
    if (isHeader(name, value)) return [[name.toLowerCase(), value]];
    const where = `Line ${at + 1} of ${variables.named('ANTHROPIC_CUSTOM_HEADERS')}`;
    throw new UsageError(`${where} must be "Name: value": ${HEADER_FORM}.`);
  });
  return Object.fromEntries(pairs);
}
