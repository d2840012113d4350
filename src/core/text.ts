// Cutting, counting and defusing text.
import { stripVTControlCharacters } from 'node:util';

/** At most `length` UTF-16 units of `text`, never ending in half a character. */
export function head(text: string, length: number): string {
  const end = Math.max(0, length);
  return text.slice(0, /[\uD800-\uDBFF]/.test(text.charAt(end - 1)) ? end - 1 : end);
}

/** Like `head`, with an ellipsis where something was cut. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length - 1)}…`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Text that can only be displayed: no escape sequences, control characters or direction overrides. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, '');
}

/** For text that the user must judge: what `printable` would remove, or what has no width, is written as its code. */
export function spelledOut(text: string): string {
  return text.replace(
    /(?![\n\t\u200C\u200D])[\p{Cc}\p{Cf}]/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
  );
}

/** 3,112. `toLocaleString` would first load the locale's data, which takes longer than adapting a thousand tools. */
export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function count(amount: number, noun: string): string {
  return `${grouped(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** 950, 1.2k, 158k, 1M. */
export function compact(amount: number): string {
  if (amount < 1000) return String(Math.round(amount));
  const [value, unit] = amount < 999_500 ? [amount / 1000, 'k'] : [amount / 1_000_000, 'M'];
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${unit}`;
}

/** The first `limit` items, and how many more there are. */
export function someOf(items: readonly string[], limit: number): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${grouped(items.length - limit)} more` : shown;
}
