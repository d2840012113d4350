// The conversations with an authorization server, which the MCP SDK holds: a first grant, and its renewal.

import { randomUUID } from 'node:crypto';
import {
  type AuthorizationServerMetadata,
  auth,
  computeScopeUnion,
  type FetchLike,
  IssuerMismatchError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
  type StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { Redactor } from '../../platform/redactor.ts';
import { VERSION } from '../../platform/version.ts';
import type { RemoteEndpoint } from '../../types/servers.ts';
import { readIssuer, requireNamedIssuer } from './issuer.ts';
import type { OAuthFetch } from './oauth-fetch.ts';
import type { Grant, SignIn } from './token-file.ts';

/** The only answers which say that a grant is over. Any other error may pass. */
const ENDED = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

const metadataSchema = z.looseObject({
  issuer: z.url(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  response_types_supported: z.array(z.string()).default(['code']),
});

export interface Consent {
  redirectUrl: string;
  /** Sends the user to `url`, and gives the parameters with which they come back, whose state is `state`. */
  ask(url: URL, state: string): Promise<URLSearchParams>;
}

/** All that it learns stays in memory, so a sign-in that fails leaves the one before it as it was. */
export async function requestGrant(
  { url: serverUrl, oauth = {} }: RemoteEndpoint,
  { challenge }: SignIn,
  { redirectUrl, ask }: Consent,
  requests: OAuthFetch,
  redactor: Redactor,
): Promise<Grant> {
  const fetchFn = requests.fetch;
  const state = randomUUID();
  const { clientId, clientSecret, authServerMetadataUrl } = oauth;
  const flow: {
    client?: StoredOAuthClientInformation | undefined;
    discovery?: OAuthDiscoveryState | undefined;
    resource?: string;
    verifier?: string;
    url?: URL;
    tokens?: OAuthTokens;
  } = {
    client: clientId === undefined ? undefined : { client_id: clientId, client_secret: clientSecret },
    discovery: authServerMetadataUrl === undefined ? undefined : await discoverAt(authServerMetadataUrl, fetchFn),
  };
  const keep =
    <Key extends keyof typeof flow>(key: Key) =>
    (value: (typeof flow)[Key]): void => {
      flow[key] = value;
      redactor.add([flow.client?.client_secret, flow.verifier]);
    };
  const provider: OAuthClientProvider = {
    redirectUrl,
    sdkLogger: { warn: () => {} },
    clientMetadata: {
      client_name: 'toolscout',
      software_version: VERSION,
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    clientInformation: () => flow.client,
    saveClientInformation: keep('client'),
    discoveryState: () => flow.discovery,
    saveDiscoveryState(discovery) {
      requireNamedIssuer(discovery);
      flow.discovery = discovery;
    },
    codeVerifier: () => flow.verifier ?? '',
    saveCodeVerifier: keep('verifier'),
    tokens: () => undefined,
    saveTokens: keep('tokens'),
    saveResourceUrl: keep('resource'),
    redirectToAuthorization: keep('url'),
  };
  const scope = computeScopeUnion(oauth.scopes ?? challenge?.scope);
  const resourceMetadataUrl = challenge?.metadataUrl ? new URL(challenge.metadataUrl) : undefined;
  // The issuer is checked in `saveDiscoveryState`, which the SDK calls before it uses what it has discovered.
  const options = { serverUrl, scope, resourceMetadataUrl, fetchFn, skipIssuerMetadataValidation: true };

  await auth(provider, options).catch(async (error: unknown) => {
    flow.discovery = await discoverOwn(serverUrl, error, fetchFn);
    return auth(provider, options);
  });
  // With no metadata the SDK guesses the page, and with no client to register, nothing has tested the guess.
  if (requests.wasObstructed && clientId !== undefined && !flow.discovery?.authorizationServerMetadata)
    throw new Error("no authorization server's metadata was found");
  requests.forgetObstacle();
  if (!flow.url || !/^https?:$/.test(flow.url.protocol)) throw new Error('its sign-in page is not a web address');
  const answer = await ask(flow.url, state);
  const authorizationCode = answer.get('code');
  if (!authorizationCode) {
    const reason = answer.get('error_description') ?? answer.get('error');
    throw new Error(reason ? `it was refused (${reason})` : 'the answer has no code');
  }
  redactor.add([authorizationCode]);
  await auth(provider, { ...options, authorizationCode, iss: readIssuer(answer, flow.discovery) });

  const { tokens, client, discovery, resource } = flow;
  if (!tokens || !client || !discovery) throw new Error('the authorization server gave no token');
  const method = 'token_endpoint_auth_method' in client ? client.token_endpoint_auth_method : undefined;
  return {
    ...toGrantTokens(tokens),
    scope: tokens.scope ?? flow.url.searchParams.get('scope') ?? undefined,
    issuer: discovery.authorizationServerUrl,
    metadata: discovery.authorizationServerMetadata,
    resource,
    client: {
      client_id: client.client_id,
      client_secret: clientId === undefined ? client.client_secret : undefined,
      token_endpoint_auth_method: method,
    },
  };
}

/** Gives `undefined` if the authorization server says that the grant is over, and throws if it cannot be told. */
export async function refresh(
  grant: Grant,
  refreshToken: string,
  { oauth }: RemoteEndpoint,
  requests: OAuthFetch,
): Promise<Grant | undefined> {
  const { issuer, client, resource } = grant;
  const configured = oauth?.clientId === client.client_id ? oauth.clientSecret : undefined;
  try {
    const tokens = await refreshAuthorization(issuer, {
      metadata: grant.metadata as AuthorizationServerMetadata | undefined,
      clientInformation: { ...client, client_secret: configured ?? client.client_secret },
      refreshToken,
      resource,
      fetchFn: requests.fetch,
    });
    return { ...grant, ...toGrantTokens(tokens), scope: tokens.scope ?? grant.scope };
  } catch (cause) {
    if (cause instanceof OAuthError && ENDED.includes(cause.code)) return undefined;
    throw new Error('its sign-in could not be renewed, and is kept for the next try', {
      cause: requests.explain(cause),
    });
  }
}

function toGrantTokens(tokens: OAuthTokens): Pick<Grant, 'accessToken' | 'refreshToken' | 'expiresAt'> {
  const expiresAt = tokens.expires_in ? Date.now() + 1000 * tokens.expires_in : undefined;
  return { accessToken: tokens.access_token, refreshToken: tokens.refresh_token, expiresAt };
}

async function discoverAt(url: string, fetch: FetchLike): Promise<OAuthDiscoveryState> {
  const response = await fetch(url);
  const { data } = metadataSchema.safeParse(await response.json().catch(() => undefined));
  if (!data) throw new Error(`${url} gave no authorization server's metadata (HTTP ${response.status})`);
  return { authorizationServerUrl: data.issuer, authorizationServerMetadata: data };
}

/**
 * Under the 2025-03-26 revision a server has the metadata at its own root, and its issuer may have a path, which is
 * a mismatch. On the server's own origin that cannot stand for anyone else. Any other `error` is thrown again.
 */
async function discoverOwn(serverUrl: string, error: unknown, fetch: FetchLike): Promise<OAuthDiscoveryState> {
  const { origin } = new URL(serverUrl);
  if (!(error instanceof IssuerMismatchError) || error.expected !== `${origin}/`) throw error;
  const found = await discoverAt(`${origin}/.well-known/oauth-authorization-server`, fetch);
  if (new URL(found.authorizationServerUrl).origin !== origin) throw error;
  return found;
}
