// The Messages API, on Anthropic's own platform or on a cloud. Only the SDK of the platform in use is loaded.

import type { ClientOptions } from '@anthropic-ai/sdk';
import type { Messages } from '@anthropic-ai/sdk/resources/messages';
import { maskResponse, unmaskRequest } from '../../platform/exact-fetch.ts';
import { createFetch, type Fetch } from '../../platform/http.ts';
import { maskNumbers, unmaskNumbers } from '../../platform/json.ts';
import type { Redactor } from '../../platform/redactor.ts';
import { formatBytes } from '../../platform/text.ts';
import type { ApiConfig, AwsAccount } from '../../types/config.ts';
import type { Provider } from '../../types/provider.ts';
import { classifyError, RequestTooLarge } from './errors.ts';
import { PLATFORMS, platformHeaders, platformModelId } from './platforms.ts';
import { encodeRequest } from './request.ts';
import { decodeEvent } from './wire.ts';

interface Sdk {
  messages: Pick<Messages, 'create'>;
}

type Common = Pick<ClientOptions, 'baseURL' | 'fetch' | 'defaultHeaders' | 'maxRetries' | 'logLevel'>;
type On<Name> = ApiConfig & { provider: Name };

const GOOGLE_SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

export async function createAnthropicProvider(api: ApiConfig, redactor: Redactor): Promise<Provider> {
  const { messages } = await loadSdk(api, redactor);
  return {
    async *stream(request, signal) {
      const model = platformModelId(api, request.model);
      const headers = platformHeaders(api, model, request.delivery === 'native');
      const body = { ...maskNumbers(encodeRequest(request, api)), model };
      for await (const sent of await messages.create({ ...body, stream: true }, { signal, headers })) {
        const event = decodeEvent(unmaskNumbers(sent));
        if (event) yield event;
      }
    },
    classify: (error, request) => classifyError(error, request, api, redactor),
  };
}

/** Every option is given, or the SDKs would read process.env, which lacks settings files and a program's `env`. */
async function loadSdk(api: ApiConfig, redactor: Redactor): Promise<Sdk> {
  const { credential } = api;
  const fetch = createFetch(api.proxies, { repeatable: true });
  const bearer = credential?.kind === 'bearer' ? `Bearer ${credential.value}` : undefined;
  const apiKey = credential?.kind === 'key' ? credential.value : undefined;
  // An SDK that insists on a credential gets a stand-in, which `null` keeps from being sent.
  const standsIn = !apiKey && (api.provider === 'anthropic' || api.provider === 'foundry');
  const send = checked(fetch, api, redactor);
  const common: Common = {
    baseURL: api.baseUrl ?? null,
    fetch: async (url, init) => maskResponse(await send(url, unmaskRequest(init))),
    defaultHeaders: { authorization: bearer ?? (standsIn ? null : undefined), ...api.headers },
    maxRetries: 0,
    logLevel: 'off',
  };
  switch (api.provider) {
    case 'anthropic': {
      const { Anthropic } = await import('@anthropic-ai/sdk');
      return new Anthropic({ ...common, ...(apiKey ? { apiKey } : { authToken: 'none' }) });
    }
    case 'foundry': {
      const { AnthropicFoundry } = await import('@anthropic-ai/foundry-sdk');
      const key = apiKey ? { apiKey } : { apiKey: '', azureADTokenProvider: async () => 'none' };
      return new AnthropicFoundry({ ...common, ...key, resource: '' });
    }
    case 'vertex':
      return vertex(api, common, fetch);
    default:
      return bedrock(api, common, apiKey, send);
  }
}

async function vertex(api: On<'vertex'>, common: Common, fetch: Fetch): Promise<Sdk> {
  const { AnthropicVertex } = await import('@anthropic-ai/vertex-sdk');
  const { GoogleAuth, PassThroughClient } = (await import('google-auth-library')).default;
  const { region, project: projectId, keyFile } = api;
  const clientOptions = { transporterOptions: { fetchImplementation: fetch } };
  const auth = api.skipAuth
    ? { authClient: new PassThroughClient() }
    : { googleAuth: new GoogleAuth({ scopes: GOOGLE_SCOPE, projectId, keyFile, clientOptions }) };
  return new AnthropicVertex({ ...common, ...auth, region, projectId });
}

async function bedrock(
  api: On<'bedrock' | 'mantle'>,
  common: Common,
  apiKey: string | undefined,
  send: Fetch,
): Promise<Sdk> {
  const { AnthropicBedrock, AnthropicBedrockMantle } = await import('@anthropic-ai/bedrock-sdk');
  const { aws, skipAuth } = api;
  let chain: ReturnType<typeof awsChain> | undefined;
  const providerChainResolver = (): ReturnType<typeof awsChain> => (chain ??= awsChain(aws));
  const signing = {
    regionName: aws.region,
    serviceName: api.provider === 'mantle' ? 'bedrock-mantle' : 'bedrock',
    providerChainResolver,
    awsAccessKey: null,
    awsSecretAccessKey: null,
    awsSessionToken: null,
  };
  // The SDK parses the body once more just before it signs, so one with masked numbers must be signed again.
  const fetch: Fetch = async (url, masked) => {
    const init = unmaskRequest(masked);
    if (init && init !== masked && !apiKey && !skipAuth) {
      const { getAuthHeaders } = await import('@anthropic-ai/bedrock-sdk/core/aws-auth');
      const headers = new Headers(init.headers);
      headers.delete('x-amz-content-sha256');
      init.headers = await getAuthHeaders({ ...init, headers }, { ...signing, url: String(url) });
    }
    return maskResponse(await send(url, init));
  };
  const options = { ...common, fetch, awsRegion: aws.region, apiKey: apiKey ?? null, skipAuth, providerChainResolver };
  return api.provider === 'mantle' ? new AnthropicBedrockMantle(options) : new AnthropicBedrock(options);
}

async function awsChain(aws: AwsAccount): Promise<() => Promise<NonNullable<AwsAccount['keys']>>> {
  const { keys, profile, credentialsFile: filepath, configFile: configFilepath, region } = aws;
  if (keys) return async () => keys;
  const { fromNodeProviderChain } = await import('@aws-sdk/credential-providers');
  return fromNodeProviderChain({ profile, filepath, configFilepath, clientConfig: { region } });
}

/** Sees each request as it will be sent: with its final size, and the tokens that a cloud's SDK has got for it. */
function checked(fetch: Fetch, api: ApiConfig, redactor: Redactor): Fetch {
  const { name, bodyBytes } = PLATFORMS[api.provider];
  return async (url, init) => {
    const bytes = typeof init?.body === 'string' ? Buffer.byteLength(init.body) : 0;
    if (bytes > bodyBytes)
      throw new RequestTooLarge(
        `The request is ${formatBytes(bytes)}, and ${name} takes ${formatBytes(bodyBytes)} at most.`,
      );
    const headers = new Headers(init?.headers);
    const bearer = /^Bearer (.+)/.exec(headers.get('authorization') ?? '')?.[1];
    if (!api.credential) redactor.add([bearer, headers.get('x-amz-security-token')]);
    return fetch(url, init);
  };
}
