// Parameters that some servers and models refuse by name, and what is sent in their place.
import { APIError } from 'openai/core/error';
import { isObject } from '../../platform/json.ts';
import type { JsonObject } from '../../types/tools.ts';
import { readServerError } from './errors.ts';

interface Fallback {
  refusal: RegExp;
  fits(body: JsonObject): boolean;
  apply(body: JsonObject): JsonObject;
}

const ABOUT_EFFORT = /reasoning[._ ]effort|support (thinking|reasoning)|think value/i;

/** The first that fits a refusal is taken. */
const FALLBACKS: readonly Fallback[] = [
  {
    refusal: /max_tokens.*\buse\b.*max_completion_tokens/is,
    fits: (body) => 'max_tokens' in body,
    apply: ({ max_tokens, ...body }) => ({ ...body, max_completion_tokens: max_tokens }),
  },
  leaveOut('stream_options', /stream_options/),
  leaveOut('include', /encrypted content is not supported|\binclude$|'include'/i),
  {
    refusal: ABOUT_EFFORT,
    fits: ({ reasoning, reasoning_effort }) =>
      ['xhigh', 'max'].includes(String(isObject(reasoning) ? reasoning.effort : reasoning_effort)),
    apply: (body) => ({
      ...body,
      ...(body.reasoning ? { reasoning: { effort: 'high' } } : { reasoning_effort: 'high' }),
    }),
  },
  leaveOut('reasoning_effort', ABOUT_EFFORT),
  leaveOut('reasoning', ABOUT_EFFORT),
];

/** Remembers what each model has refused, so that it refuses only once. */
export class Fallbacks {
  readonly #taken = new Map<unknown, readonly Fallback[]>();

  async send<Body extends { model?: string }, Answer>(
    wanted: Body,
    post: (body: Body) => Promise<Answer>,
  ): Promise<Answer> {
    let taken = this.#taken.get(wanted.model) ?? [];
    for (;;) {
      const body = taken.reduce<JsonObject>((last, next) => (next.fits(last) ? next.apply(last) : last), wanted);
      try {
        return await post(body as Body);
      } catch (error) {
        const fallback = findFallback(error, body);
        if (!fallback) throw error;
        taken = [...taken, fallback];
        this.#taken.set(wanted.model, taken);
      }
    }
  }
}

function findFallback(error: unknown, body: JsonObject): Fallback | undefined {
  if (!(error instanceof APIError) || (error.status !== 400 && error.status !== 422)) return undefined;
  const { message, labels } = readServerError(error);
  return FALLBACKS.find(({ refusal, fits }) => fits(body) && refusal.test(`${message} ${labels}`));
}

function leaveOut(parameter: string, refusal: RegExp): Fallback {
  return { refusal, fits: (body) => parameter in body, apply: ({ [parameter]: _refused, ...body }) => body };
}
