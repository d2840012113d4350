// Sorts what went wrong with a request by what can be done about it.
import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import type { ApiConfig } from '../core/config.ts';
import { codeOf, messageOf } from '../core/errors.ts';
import { cut, oneLine } from '../core/text.ts';

/** `message` is for the user, and says what to do where that is known. */
export type Failure = { message: string; status?: number | undefined } & (
  | { kind: 'transient'; retryAfterMs?: number | undefined }
  | { kind: 'unreachable' | 'too-long' | 'signature' | 'bad-request' | 'fatal' | 'aborted' }
  /** The API rejected the definition at `index` in the request's tools. */
  | { kind: 'bad-tool'; index: number }
);

const TOO_LONG =
  /prompt is too long|input is too long|context (length|window|size|limit)|too many (input )?tokens|request_json_values_limit/i;
const NO_ROUTE = /^(ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN)$|CERT|SSL/;
const LASTING_STREAM_ERROR = /^(invalid_request|authentication|permission|not_found|billing)_error$/;

export function classify(error: unknown, api: ApiConfig, model: string): Failure {
  const { origin } = new URL(api.baseUrl);
  if (error instanceof APIConnectionError) {
    const advice = api.thirdPartyHost ? 'Check ANTHROPIC_BASE_URL, and that the endpoint runs' : 'Check your network';
    const message = `Cannot reach ${origin} (${messageOf(error.cause ?? error)}). ${advice}.`;
    return { kind: NO_ROUTE.test(codeOf(error) ?? '') ? 'unreachable' : 'transient', message };
  }
  if (!(error instanceof APIError)) return { kind: 'transient', message: `The reply broke off: ${messageOf(error)}` };

  const status: number | undefined = error.status;
  const said = cut(oneLine(error.apiMessage ?? error.message.replace(/^\d+ /, '')), 600);
  const message = `The API answered${status ? ` ${status}` : ''}: ${said}`;
  const advise = (advice: string): Failure => ({
    kind: 'fatal',
    status,
    message: `${message.replace(/\.$/, '')}. ${advice}`,
  });
  if (isTransient(error)) return { kind: 'transient', status, message, retryAfterMs: retryAfter(error.headers) };
  if (status === 401 || status === 403) {
    const variable = api.credential && 'authToken' in api.credential ? 'ANTHROPIC_AUTH_TOKEN' : 'ANTHROPIC_API_KEY';
    return advise(`Check that ${variable} holds a key that is valid for ${origin}.`);
  }
  if (status === 404)
    return advise(`Check the model "${model}" (--model)${api.thirdPartyHost ? ' and ANTHROPIC_BASE_URL' : ''}.`);

  const index =
    /\btools[.[](\d+)\]?\.(?:custom\.)?(?:input_schema|name|description)|\btools\.(\d+)(?:\.custom)?: /.exec(said);
  if (index && !/defer_loading|cache_control/.test(said))
    return { kind: 'bad-tool', status, message, index: Number(index[1] ?? index[2]) };
  if (status === 413 || TOO_LONG.test(said)) return { kind: 'too-long', status, message };
  if (/bound to a different conversation|signature.*thinking|thinking.*(signature|cannot be modified)/i.test(said))
    return { kind: 'signature', status, message };
  const explained =
    /credit balance|billing|quota|\bmodel\b.*(not found|not exist|unknown|invalid)|(invalid|unknown) model|api.?key/i;
  return {
    kind: (status === 400 || status === 422) && !explained.test(said) ? 'bad-request' : 'fatal',
    status,
    message,
  };
}

function isTransient({ status, headers, type }: APIError): boolean {
  const advice = headers?.get('x-should-retry');
  if (status === undefined) return !LASTING_STREAM_ERROR.test(type ?? '');
  return advice ? advice === 'true' : status === 408 || status === 409 || status === 429 || status >= 500;
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const [ms, after] = [headers?.get('retry-after-ms'), headers?.get('retry-after')];
  const wait = ms ? Number(ms) : after ? Number(after) * 1000 || Date.parse(after) - Date.now() : Number.NaN;
  return wait >= 0 ? wait : undefined;
}
