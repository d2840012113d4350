// Sorts what went wrong with a request by what can be done about it.

import { APIConnectionError, APIError } from '@anthropic-ai/sdk/error';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import type { Redactor } from '../../platform/redactor.ts';
import { ellipsize, oneLine } from '../../platform/text.ts';
import type { ApiConfig } from '../../types/config.ts';
import type { Message, ToolReference, UserBlock } from '../../types/messages.ts';
import type { ModelFailure, ModelRequest } from '../../types/provider.ts';
import type { MediaPart } from '../../types/tools.ts';
import { PLATFORMS, platformModelId } from './platforms.ts';
import { toolNameAt } from './request.ts';

const TOO_LONG =
  /prompt is too long|input is too long|context (length|window|size|limit)|too many (input )?tokens|request_json_values_limit/i;
const NO_ROUTE = /^(ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN)$|CERT|SSL/;
const LASTING_STREAM_ERROR =
  /^(invalid_request|authentication|permission|not_found|billing)_error$|^(validation|accessDenied)Exception$/;
const ABOUT_MEDIA = /\b(image|pdf|document)s?(\b|_)|\bvision\b|multi-?modal/i;
/** As in `messages.2.content.0.tool_result.content.1.image`. */
const BLOCK_PATH = /\bmessages[.[](\d+)\]?\.content[.[](\d+)\]?(?:(?:\.tool_?result)?\.content[.[](\d+))?/i;
/** How the clouds' SDKs say that they found no way to sign a request. */
const NO_CREDENTIALS = /^Failed to (resolve AWS|acquire Google OAuth) credentials/;

/** A request that was not sent, because the platform would refuse its size. */
export class RequestTooLarge extends Error {}

/** `redactor` goes before any cut, which could leave part of a secret. */
export function classifyError(error: unknown, request: ModelRequest, api: ApiConfig, redactor: Redactor): ModelFailure {
  const model = platformModelId(api, request.model);
  const { name, urlVariable } = PLATFORMS[api.provider];
  const origin = api.baseUrl ? new URL(api.baseUrl).origin : name;
  const quote = (text: string): string => ellipsize(oneLine(redactor.text(text)), 600);
  if (error instanceof APIConnectionError) {
    const cause = quote(errorMessage(error.cause ?? error));
    if (error.cause instanceof RequestTooLarge) return { kind: 'too-long', message: cause };
    if (NO_CREDENTIALS.test(error.message))
      return { kind: 'fatal', message: `Cannot get credentials for ${name} (${cause}). ${keyAdvice(api, origin)}` };
    const advice = api.thirdPartyHost ? `Check ${urlVariable}, and that the endpoint runs` : 'Check your network';
    const message = `Cannot reach ${origin} (${cause}). ${advice}.`;
    return { kind: NO_ROUTE.test(errorCode(error) ?? '') ? 'unreachable' : 'transient', message };
  }
  if (!(error instanceof APIError))
    return { kind: 'transient', message: `The reply broke off: ${quote(errorMessage(error))}` };

  const status: number | undefined = error.status;
  const said = quote(error.apiMessage ?? error.message.replace(/^\d+ | \((request_id|path): [^()]*\)$/g, ''));
  const message = `The API answered${status ? ` ${status}` : ''}: ${said}`;
  const advise = (advice: string): ModelFailure => ({
    kind: 'fatal',
    status,
    message: `${message.replace(/\.$/, '')}. ${advice}`,
  });
  const isOverloaded = status === 529 || error.type === 'overloaded_error';
  if (isTransient(error))
    return { kind: 'transient', status, message, isOverloaded, retryAfterMs: retryAfter(error.headers) };
  if (status === 401 || status === 403) return advise(keyAdvice(api, origin));
  const location = error.headers?.get('location');
  if (location) return advise(`It redirects to ${quote(location)}. If you trust that, correct ${urlVariable}.`);
  if (status === 404 || /model identifier is invalid/.test(said))
    return advise(`Check the model "${model}" (--model)${api.thirdPartyHost ? ' and ANTHROPIC_BASE_URL' : ''}.`);

  const index =
    /\btools[.[](\d+)\]?\.(?:custom\.)?(?:input_schema|name|description)|\btools\.(\d+)(?:\.custom)?: /.exec(said);
  if (index && !/defer_loading|cache_control/.test(said))
    return { kind: 'bad-tool', status, message, tool: toolNameAt(request, Number(index[1] ?? index[2])) ?? '' };
  if (/defer_loading|tool_reference|anthropic-beta|advanced-tool-use/.test(said))
    return { kind: 'bad-request', status, message };
  if (status === 413 || TOO_LONG.test(said)) return { kind: 'too-long', status, message };
  if (/bound to a different conversation|signature.*thinking|thinking.*(signature|cannot be modified)/i.test(said))
    return { kind: 'signature', status, message };
  const isAboutMedia = ABOUT_MEDIA.test(said) && request.messages.some(hasMedia);
  if (isAboutMedia) return { kind: 'bad-image', status, message, images: findNamedMedia(said, request) };
  const explained =
    /credit balance|billing|quota|\bmodel\b.*(not found|not exist|unknown|invalid)|(invalid|unknown) model|api.?key/i;
  if ((status !== 400 && status !== 422) || explained.test(said)) return { kind: 'fatal', status, message };
  // Many endpoints take no PDFs, and do not say so.
  const documents = findNewDocuments(request);
  if (documents.length > 0) return { kind: 'bad-image', status, message, images: documents };
  return { kind: 'bad-request', status, message };
}

function findNewDocuments({ messages }: ModelRequest): MediaPart[] {
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const media = unanswered.flatMap((message) => (message.role === 'user' ? message.content.flatMap(listMedia) : []));
  return media.filter(({ type }) => type === 'document');
}

function hasMedia(message: Message): boolean {
  return message.role === 'user' && message.content.some((block) => listMedia(block).length > 0);
}

function findNamedMedia(said: string, { messages }: ModelRequest): MediaPart[] {
  const [, messageAt, blockAt, partAt] = BLOCK_PATH.exec(said) ?? [];
  const message = messages[Number(messageAt)];
  const block = message?.role === 'user' ? message.content[Number(blockAt)] : undefined;
  return listMedia(block?.type === 'result' && partAt ? block.content[Number(partAt)] : block);
}

function listMedia(block: UserBlock | ToolReference | undefined): MediaPart[] {
  if (block?.type === 'result') return block.content.flatMap(listMedia);
  return block?.type === 'image' || block?.type === 'document' ? [block] : [];
}

function keyAdvice({ provider, credential, skipAuth }: ApiConfig, origin: string): string {
  if (credential) return `Check that ${credential.variable} holds a key that is valid for ${origin}.`;
  if (skipAuth || provider === 'anthropic' || provider === 'foundry')
    return `Check that ANTHROPIC_AUTH_TOKEN or ANTHROPIC_CUSTOM_HEADERS holds what ${origin} asks for.`;
  return provider === 'vertex'
    ? 'Check GOOGLE_APPLICATION_CREDENTIALS, or run: gcloud auth application-default login'
    : 'Check AWS_PROFILE, the AWS keys or AWS_BEARER_TOKEN_BEDROCK, and that they may use this model.';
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
