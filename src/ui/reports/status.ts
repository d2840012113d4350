// The reports of `status`, /status, /mcp and /context.
import { definitionTokens } from '../../context/abridge.ts';
import type { ServerState, ServerStatus } from '../../core/server.ts';
import { compact, count, grouped, printable } from '../../core/text.ts';
import { sum } from '../../core/tokens.ts';
import type { Status } from '../../sdk/status.ts';
import { fit, indent, paint, table } from '../style.ts';
import { bar, FREE, fullness, PARTS, savings, searchState } from './indicator.ts';

export const NO_SERVERS = 'No MCP servers are configured. Add one with: toolscout mcp add NAME -- COMMAND [ARGS…]';
const MOST_LEFT_OUT = 10;
const MOST_SERVERS_IN_CONTEXT = 30;

const MARKS: Record<ServerStatus, string> = {
  connected: paint.green('●'),
  pending: paint.yellow('◌'),
  failed: paint.red('✗'),
  'needs-auth': paint.yellow('!'),
  disabled: paint.dim('○'),
};

export function statusReport(status: Status): string {
  const { profile, budget, catalog, loaded, deferred, advice } = status;
  const parts = PARTS.map(({ key }) => `${key} ${compact(budget[key])}`).join(', ');
  return [
    searchState(status),
    `model: ${fit(profile.id, 200)}, with a window of ${compact(profile.window)} tokens`,
    `context: ${bar(status, 24)} ${fullness(status).join(' · ')} (${parts})`,
    `tools: ${[`${grouped(loaded.size)} loaded, ${grouped(deferred.length)} deferred`, savings(status)].filter(Boolean).join(', ')}`,
    '',
    serversReport(catalog.servers),
    ...(advice ? ['', printable(advice)] : []),
  ].join('\n');
}

export function serversReport(servers: readonly ServerState[]): string {
  const rows = servers.map(({ name, status, tools, cached }) => [
    `${MARKS[status]} ${fit(name, 40)}`,
    cached ? 'cached' : status,
    ...(tools.length > 0 || status === 'connected'
      ? [count(tools.length, 'tool'), `~${compact(sum(tools, ({ tokens }) => tokens))} tokens`]
      : []),
  ]);
  const lines = table(rows, [2, 3]).flatMap((line, at) => [line, ...detailsOf(servers[at])]);
  return lines.join('\n') || NO_SERVERS;
}

export function contextReport(status: Status, columns: number): string {
  const { budget, profile, catalog, loaded, deferred } = status;
  const share = (tokens: number): string[] => [compact(tokens), `${((100 * tokens) / profile.window).toFixed(1)}%`];
  const within = (label: string, tokens: number): string[] => [
    paint.dim(`    ${label}`),
    paint.dim(`~${compact(tokens)}`),
  ];
  const ofTools = [
    within('built in', budget.builtIn),
    within('loaded', budget.loaded),
    within('names and instructions', budget.introductions),
  ];
  const parts = [
    ...PARTS.flatMap(({ key, shade, colour }) => [
      [`${colour(shade)} ${key}`, ...share(budget[key])],
      ...(key === 'tools' ? ofTools : []),
    ]),
    [`${paint.dim(FREE)} free`, ...share(Math.max(0, profile.window - budget.total))],
  ];

  const servers = [
    ...new Set([
      ...catalog.tools.map(({ server }) => server),
      ...[...loaded.values()].flatMap(({ origin }) => origin?.server ?? []),
    ]),
  ]
    .map((name) => {
      const [seen, held] = [
        [...loaded.values()].filter(({ origin }) => origin?.server === name),
        deferred.filter(({ server }) => server === name),
      ];
      return {
        name,
        figures: [seen.length, sum(seen, definitionTokens), held.length, sum(held, ({ tokens }) => tokens)] as const,
      };
    })
    .sort((a, b) => b.figures[1] - a.figures[1] || b.figures[3] - a.figures[3]);
  const rows = servers
    .slice(0, MOST_SERVERS_IN_CONTEXT)
    .map(({ name, figures }) => [fit(name, Math.max(8, columns - 38)), ...figures.map(compact)]);
  const heading = ['server', 'loaded', 'tokens', 'deferred', 'unsent'].map((word) => paint.bold(word));
  return [
    `${bar(status, Math.max(10, Math.min(60, columns - 26)))} ${fullness(status).join(' · ')}`,
    ...table(parts, [1, 2]),
    ...(rows.length > 0 ? ['', ...table([heading, ...rows], [1, 2, 3, 4])] : []),
    ...(servers.length > rows.length
      ? [paint.dim(`and ${count(servers.length - rows.length, 'smaller server')}`)]
      : []),
    ...(status.saved > 0 ? ['', `Deferring ${count(deferred.length, 'tool')} is ${savings(status)}.`] : []),
  ].join('\n');
}

function detailsOf(server: ServerState | undefined): string[] {
  const { error, leftOut = [] } = server ?? {};
  const lines = [
    ...(error ? [error] : []),
    ...leftOut.slice(0, MOST_LEFT_OUT).map(({ tool, reason }) => `left out ${tool}: ${reason}`),
    ...(leftOut.length > MOST_LEFT_OUT
      ? [`and ${leftOut.length - MOST_LEFT_OUT} more left out, which status --json lists`]
      : []),
  ];
  return lines.map((line) => indent(printable(line), '    '));
}
