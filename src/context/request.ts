// A request is a pure function of the log. It never sees the catalog, so no lost server can leave a reference dangling.
import type { Tool as ApiTool, ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Effort } from '../core/config.ts';
import type { Entry } from '../core/entry.ts';
import type { Definition } from '../core/tool.ts';
import type { Request } from '../model/client.ts';
import type { ModelProfile } from '../model/profile.ts';
import { historyOf } from './history.ts';
import { type Message, messagesOf } from './messages.ts';

const CACHE = { cache_control: { type: 'ephemeral' } } as const;

/** The first deferred tool changes the API's hidden prompt. With this one there from the start, no search does. */
const PLACEHOLDER: ApiTool = {
  name: 'Deferred',
  description: 'Stands for the tools that are not loaded. Never call it.',
  input_schema: { type: 'object' },
  defer_loading: true,
};

export interface Manner {
  profile: ModelProfile;
  effort: Effort | undefined;
  thirdParty: boolean;
}

export function requestOf(entries: readonly Entry[], { profile, effort, thirdParty }: Manner): Request {
  const history = historyOf(entries);
  const { head, loaded } = history;
  if (!head) throw new Error('A request needs a head.');
  const native = head.delivery === 'native';
  const upFront = head.delivery === 'portable' ? head.tools : [...head.tools, ...head.kept];
  const listed = new Set(upFront.map(({ name }) => name));
  const found = native ? [...loaded.values()].filter(({ name }) => !listed.has(name)) : [];

  // An endpoint that we know nothing of gets only what every endpoint takes.
  const mark = thirdParty && !profile.release && !native ? {} : CACHE;
  const thinks = profile.adaptiveThinking && !(thirdParty && head.delivery === 'portable');
  const tools = [
    ...markLast(upFront.map(toApi), mark),
    ...(native ? [PLACEHOLDER] : []),
    ...found.map((definition) => ({ ...toApi(definition), defer_loading: true })),
  ];
  return {
    model: head.model,
    max_tokens: profile.replyTokens,
    ...(head.system ? { system: [{ type: 'text', text: head.system, ...mark }] } : {}),
    ...(tools.length > 0 ? { tools } : {}),
    messages: markEnds(messagesOf(history), mark),
    ...(thinks ? { thinking: { type: 'adaptive', display: 'summarized' } } : {}),
    ...(effort ? { output_config: { effort } } : {}),
  };
}

function toApi({ name, description, inputSchema }: Definition): ApiTool {
  return { name, ...(description ? { description } : {}), input_schema: { ...inputSchema, type: 'object' } };
}

/** Marks where this request ends, and where the last one did: a mark looks back only 20 blocks. */
function markEnds(messages: Message[], mark: Partial<typeof CACHE>): Message[] {
  const ends = [messages.findLastIndex(({ role }) => role === 'assistant') - 1, messages.length - 1];
  return messages.map((message, at) =>
    ends.includes(at) ? { ...message, content: markLast<ContentBlockParam>(message.content, mark) } : message,
  );
}

function markLast<T extends object>(items: T[], mark: Partial<typeof CACHE>): T[] {
  return items.map((item, at) => (at === items.length - 1 ? { ...item, ...mark } : item));
}
