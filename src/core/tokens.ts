// Token estimates, for everything that must be known before the API has counted it.

/** Current models spend a token on about 2.5 characters and older ones on more; a CJK character is 3 bytes. */
export const BYTES_PER_TOKEN = 3;

export function estimateTokens(value: unknown): number {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function sum<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}
