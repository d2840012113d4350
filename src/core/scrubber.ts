// Makes outside text fit to store and send: no secrets, and no lone surrogates, which the API rejects.
import { isObject } from './json.ts';

export const REDACTED = '[redacted]';

export class Scrubber {
  readonly #secrets: string[];
  readonly #pattern: RegExp | undefined;

  constructor(secrets: readonly string[]) {
    this.#secrets = [...secrets];
    // A secret also travels inside JSON strings and URLs.
    const forms = secrets.flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      encodeURIComponent(secret.toWellFormed()),
    ]);
    const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
    const escaped = longestFirst.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.#pattern = escaped.length > 0 ? new RegExp(escaped.join('|'), 'g') : undefined;
  }

  /** A stricter scrubber, which also removes `secrets`. */
  with(secrets: readonly string[]): Scrubber {
    return new Scrubber([...this.#secrets, ...secrets]);
  }

  text(text: string): string {
    return (this.#pattern ? text.replace(this.#pattern, REDACTED) : text).toWellFormed();
  }

  /** `value` with every string and key scrubbed. */
  json<T>(value: T): T {
    const text = JSON.stringify(value);
    // JSON.stringify escapes a surrogate only when it stands alone.
    if (this.text(text) === text && !text.includes('\\ud')) return value;
    return JSON.parse(text, (_key, part: unknown) => {
      if (typeof part === 'string') return this.text(part);
      return isObject(part) ? Object.fromEntries(Object.entries(part).map(([k, v]) => [this.text(k), v])) : part;
    });
  }
}
