// Introduces servers to the model within a budget. The largest pieces shrink first, so that the cost is flat.
import { topicsOf } from '../catalog/topics.ts';
import type { ServerState } from '../core/server.ts';
import { count, cut, oneLine } from '../core/text.ts';
import { estimateTokens, sum } from '../core/tokens.ts';
import type { Tool } from '../core/tool.ts';

const TOPICS_LENGTH = 70;
const TOPICS_TOKENS = 24;

interface Wording {
  nameTokens: number;
  topics(): string;
}

/** A list of tools never changes, and the chat's indicator asks about each one again and again. */
const WORDINGS = new WeakMap<readonly Tool[], Wording>();

export interface Introduction {
  server: ServerState;
  /** How its tools are presented. `total` is as part of one sum for many servers. */
  tools: 'names' | 'topics' | 'count' | 'total' | 'none';
  /** Empty if there are none, or no room for them. */
  instructions: string;
}

/** Shrinks `wishes` until they fit in `room` tokens. */
export function fitIntroductions(wishes: readonly Introduction[], room: number): Introduction[] {
  const all = wishes.map((wish) => ({ ...wish }));
  let excess = sum(all, tokensOf) - room;
  const shrink = (introduction: Introduction, change: Partial<Introduction>): void => {
    const saving = excess > 0 ? tokensOf(introduction) - tokensOf({ ...introduction, ...change }) : 0;
    if (saving <= 0) return;
    Object.assign(introduction, change);
    excess -= saving;
  };

  const pieces = all.flatMap((introduction) => [
    { introduction, size: toolTokens(introduction), change: { tools: 'topics' } as const },
    { introduction, size: estimateTokens(introduction.instructions), change: { instructions: '' } },
  ]);
  for (const { introduction, change } of pieces.sort((a, b) => b.size - a.size)) shrink(introduction, change);
  const largestFirst = all.toSorted((a, b) => b.server.tools.length - a.server.tools.length);
  for (const introduction of largestFirst) shrink(introduction, { tools: 'count' });
  for (const introduction of largestFirst.reverse()) shrink(introduction, { tools: 'total' });
  return all;
}

export function describeTools(introductions: readonly Introduction[]): string[] {
  const having = (form: Introduction['tools']): ServerState[] =>
    introductions.filter(({ tools }) => tools === form).map(({ server }) => server);
  const [counted, summed] = [having('count'), having('total')];
  const rest = `${count(summed.length, 'more server')} with ${count(
    sum(summed, ({ tools }) => tools.length),
    'tool',
  )}`;
  return [
    ...having('names').map(byName).map(oneLine),
    ...having('topics').map(
      ({ name, tools }) => `${name}: ${count(tools.length, 'tool')} on ${wordingOf(name, tools).topics()}`,
    ),
    ...(counted.length > 0 ? [`By their number of tools: ${counted.map(byCount).join(', ')}`] : []),
    ...(summed.length > 0 ? [rest] : []),
  ];
}

export function describeInstructions({ server, instructions }: Pick<Introduction, 'server' | 'instructions'>): string {
  return instructions && `The server ${server.name} says of itself:\n${instructions.replace(/^/gm, '> ')}`;
}

function tokensOf(introduction: Introduction): number {
  return toolTokens(introduction) + estimateTokens(describeInstructions(introduction));
}

function toolTokens({ server, tools }: Introduction): number {
  if (tools === 'names') return wordingOf(server.name, server.tools).nameTokens;
  if (tools === 'none' || tools === 'total') return 0;
  return estimateTokens(byCount(server)) + (tools === 'topics' ? TOPICS_TOKENS + 4 : 1);
}

function byName({ name, tools }: Pick<ServerState, 'name' | 'tools'>): string {
  return `${name}: ${tools.map(({ tool }) => tool).join(', ')}`;
}

function wordingOf(name: string, tools: readonly Tool[]): Wording {
  let topics: string | undefined;
  const wording = WORDINGS.get(tools) ?? {
    nameTokens: estimateTokens(byName({ name, tools })) + 1,
    topics: () => (topics ??= cut(topicsOf(name, tools).join(', '), TOPICS_LENGTH)),
  };
  WORDINGS.set(tools, wording);
  return wording;
}

function byCount({ name, tools }: ServerState): string {
  return `${name} (${tools.length})`;
}
