// The reports of /cost and /permissions.
import type { PermissionMode, Rule } from '../../core/config.ts';
import type { Entry } from '../../core/entry.ts';
import { count, grouped, printable, someOf } from '../../core/text.ts';
import { sum } from '../../core/tokens.ts';
import { addUsage, priceOf, promptTokens } from '../../model/price.ts';
import { paint, table } from '../style.ts';

export function costReport(entries: readonly Entry[]): string {
  const paid = entries.flatMap((entry) =>
    'usage' in entry && entry.usage ? [{ model: entry.model, usage: entry.usage }] : [],
  );
  if (paid.length === 0) return 'No request has been made yet.';
  const usage = addUsage(paid.map((request) => request.usage));
  const prices = paid.map(({ model, usage: own }) => priceOf(model, own));
  const unpriced = [...new Set(paid.filter((_, at) => prices[at] === undefined).map(({ model }) => model))];
  const rows = [
    ['requests', grouped(paid.length)],
    ['input tokens', grouped(usage.input)],
    ['written to the cache', grouped(usage.cacheWrite)],
    ['read from the cache', grouped(usage.cacheRead)],
    ['cache hits', `${Math.round((100 * usage.cacheRead) / (promptTokens(usage) || 1))}%`],
    ['output tokens', grouped(usage.output)],
    ...(prices.some((price) => price !== undefined)
      ? [['at list prices', `$${sum(prices, (price) => price ?? 0).toFixed(4)}`]]
      : []),
  ];
  return [
    ...table(rows, [1]),
    ...(unpriced.length > 0 ? [paint.dim(printable(`The price of ${unpriced.join(', ')} is not known.`))] : []),
  ].join('\n');
}

export function permissionsReport(mode: PermissionMode, rules: readonly Rule[], approvals: readonly string[]): string {
  const ordered = (['deny', 'ask', 'allow'] as const).flatMap((behavior) =>
    rules.filter((rule) => rule.behavior === behavior),
  );
  return [
    `mode: ${mode} ${paint.dim('(Shift-Tab changes it)')}`,
    ...table(ordered.map(({ behavior, text, source }) => [behavior, printable(text), paint.dim(printable(source))])),
    ...(rules.length === 0 ? ['There are no rules.'] : []),
    ...(approvals.length > 0
      ? [
          `${count(approvals.length, 'approval')} in this folder: ${printable(someOf(approvals, 20))}`,
          paint.dim('/permissions forget <name|glob> takes one back.'),
        ]
      : []),
  ].join('\n');
}
