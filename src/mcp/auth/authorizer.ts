// Puts credentials on each request to a remote server, and renews them once when it refuses.
// It never opens a browser: a server that needs the user says so, and waits for `mcp login`.

import { computeScopeUnion, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { onlyNamesSomething } from '../../config/secrets.ts';
import { waitAtMost } from '../../platform/async.ts';
import { createFetch, type Fetch, HEADER_FORM, isHeader } from '../../platform/http.ts';
import { runCommand } from '../../platform/processes.ts';
import type { RemoteEndpoint } from '../../types/servers.ts';
import { CredentialsRenewed, ProbeRefused, ScopeNeeded, SignInNeeded } from '../errors.ts';
import type { HandshakeStep, McpHost } from '../host.ts';
import { OAuthFetch } from './oauth-fetch.ts';
import { type Grant, TokenFile } from './token-file.ts';

/** To exit in the middle of a refresh would lose a token that can be had only once. */
const LAST_REFRESH_MS = 2000;

const HELPER_TIMEOUT_MS = 10_000;
const CREDENTIAL = /TOKEN|SECRET|PASSWORD|KEY|AUTH|CREDENTIAL/i;
const NEVER_SECRET = /^(accept|content-type|user-agent)$/i;
/** A shorter value, such as "true", is also a word that tools need. */
const MIN_SECRET_LENGTH = 6;

export class Authorizer {
  /** Whether the server has refused for want of a sign-in. Not every transport passes the error on whole. */
  needsSignIn = false;
  readonly #name: string;
  readonly #endpoint: RemoteEndpoint;
  readonly #host: McpHost;
  readonly #fetch: Fetch;
  readonly #tokens: TokenFile;
  readonly #closing = new AbortController();
  #helped: Promise<Record<string, string>> | undefined;
  #refreshing: Promise<unknown> = Promise.resolve();

  constructor(name: string, endpoint: RemoteEndpoint, host: McpHost) {
    this.#name = name;
    this.#endpoint = endpoint;
    this.#host = host;
    this.#fetch = createFetch(host.config.mcp.proxies);
    this.#tokens = new TokenFile(name, endpoint, host);
  }

  /** A refused request has not run, so it is safe to send again. */
  async fetch(url: string | URL, init: RequestInit = {}, step?: HandshakeStep, mayRenew = true): Promise<Response> {
    this.#helped ??= this.#runHelper();
    const helped = this.#helped;
    const headers = new Headers(init.headers);
    for (const [name, value] of Object.entries(await helped)) headers.set(name, value);
    const signsItself = headers.has('authorization');
    const stored = signsItself ? undefined : this.#tokens.read().grant;
    const isExpired = stored?.refreshToken && Date.now() >= (stored.expiresAt ?? Number.POSITIVE_INFINITY);
    const grant = isExpired && mayRenew ? await this.#refresh(stored) : stored;
    if (grant) headers.set('authorization', `Bearer ${grant.accessToken}`);

    const response = await this.#fetch(url, { ...init, headers });
    const { status } = response;
    if ((status !== 401 && status !== 403) || this.#closing.signal.aborted) return response;
    if (step === 'probe') {
      await response.body?.cancel();
      throw new ProbeRefused(`HTTP ${status}`);
    }
    const mayRefresh = status === 401 && grant;
    if (mayRenew && (mayRefresh || this.#endpoint.headersHelper)) {
      await response.body?.cancel();
      if (this.#helped === helped) this.#helped = undefined;
      if (mayRefresh) await this.#refresh(grant);
      if (step === 'after-refused-probe') throw new CredentialsRenewed();
      return this.fetch(url, init, step, false);
    }
    if (!signsItself) await this.#throwIfChallenged(response);
    return response;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await waitAtMost(this.#refreshing, LAST_REFRESH_MS);
  }

  /** A failure is not kept: the next request runs the helper again. */
  #runHelper(): Promise<Record<string, string>> {
    return runHeadersHelper(this.#name, this.#endpoint, this.#host, this.#closing.signal).catch((error: unknown) => {
      this.#helped = undefined;
      throw error;
    });
  }

  /** Whoever comes second, in this process or another, finds that `stale` is gone and takes what replaced it. */
  async #refresh(stale: Grant): Promise<Grant | undefined> {
    if (this.#closing.signal.aborted) return stale;
    const refreshing = this.#tokens.update(async (stored) => {
      const { grant } = stored;
      if (grant?.accessToken !== stale.accessToken || !grant.refreshToken) return stored;
      const { refresh } = await import('./oauth.ts');
      const requests = new OAuthFetch(this.#fetch, this.#host.config.mcp.proxies);
      return { ...stored, grant: await refresh(grant, grant.refreshToken, this.#endpoint, requests) };
    });
    this.#refreshing = Promise.allSettled([this.#refreshing, refreshing]);
    return (await refreshing).grant;
  }

  async #throwIfChallenged(response: Response): Promise<void> {
    const { headers, headersHelper, oauth } = this.#endpoint;
    const { resourceMetadataUrl, scope, error } = extractWWWAuthenticateParams(response);
    const lacksScope = response.status === 403 && error === 'insufficient_scope';
    // A bare 401 to an entry with headers of its own more likely means that a key among them is wrong.
    const hasOwnKey = !oauth && !resourceMetadataUrl && (headersHelper || Object.keys(headers).length > 0);
    if (!lacksScope && (response.status !== 401 || hasOwnKey)) return;

    await response.body?.cancel();
    await this.#tokens.update(({ grant, challenge }) => ({
      grant,
      challenge: {
        metadataUrl: resourceMetadataUrl?.href ?? challenge?.metadataUrl,
        scope: lacksScope ? computeScopeUnion(challenge?.scope, grant?.scope, scope) : scope,
      },
    }));
    this.needsSignIn = true;
    throw lacksScope ? new ScopeNeeded(this.#name, scope) : new SignInNeeded(this.#name);
  }
}

async function runHeadersHelper(
  name: string,
  { url, headersHelper }: RemoteEndpoint,
  { config, processes, redactor }: McpHost,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  if (!headersHelper) return {};
  const { command, fromProject, folder = config.folders.cwd } = headersHelper;
  const inherited = Object.entries(config.childEnv).filter(([variable]) => !fromProject || !CREDENTIAL.test(variable));
  const env = { ...Object.fromEntries(inherited), CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url };
  const launch = { command, args: [], shell: true, env, cwd: folder };
  const { stdout, stderr, code, stopped } = await runCommand(processes, launch, HELPER_TIMEOUT_MS, signal);

  const headers = parseHeaders(stdout);
  const values = Object.entries(headers ?? {}).flatMap(([key, value]) =>
    NEVER_SECRET.test(key) || onlyNamesSomething([key, value])
      ? []
      : [value.trim(), value.trim().replace(/^(Bearer|Basic|Token) +/i, '')],
  );
  redactor.add(values.filter((value) => value.length >= MIN_SECRET_LENGTH));
  if (stopped) throw new Error(`its headersHelper was stopped, because ${stopped}`);
  if (code !== 0) throw new Error(`its headersHelper exited with code ${code}. ${stderr.trim().split('\n').at(-1)}`);
  if (!headers) throw new Error('its headersHelper must print a JSON object of strings, such as {"X-Key": "…"}');
  if (Object.entries(headers).some(([key, value]) => !isHeader(key, value)))
    throw new Error(`its headersHelper printed a header that cannot be sent: ${HEADER_FORM}`);
  return headers;
}

function parseHeaders(json: string): Record<string, string> | undefined {
  try {
    return z.record(z.string(), z.string()).parse(JSON.parse(json.trim()));
  } catch {
    return undefined; // The parser's message would quote the output.
  }
}
