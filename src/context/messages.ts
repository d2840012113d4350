// The history as the API's messages. Whatever has been sent once is rendered the same until a new head is written.
import type { ContentBlockParam, ImageBlockParam, TextBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Delivery, Entry, Reply, Result } from '../core/entry.ts';
import type { Definition, Image, Text } from '../core/tool.ts';
import { textOf } from '../core/tool.ts';
import { callsOf, type History } from './history.ts';

export interface Message {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

/** A run of entries that makes one message of the user's, and the reply that it follows. */
interface Stretch {
  reply?: Placed<Reply>;
  entries: Placed<Entry>[];
}

interface Placed<T> {
  entry: T;
  /** Whether it came after the newest head. Thinking and references from before it are bound to another prefix. */
  current: boolean;
}

export function messagesOf({ live, head, headAt }: History): Message[] {
  const writer = new MessageWriter(head?.delivery ?? null, head?.omittedImages ?? 0);
  const messages = stretchesOf(live, headAt).flatMap((stretch) => writer.write(stretch));
  // Portable search keeps the list of tools fixed, so the tools that a head carries come as text.
  if (head?.delivery === 'portable' && head.kept.length > 0)
    messages[0]?.content.unshift(text(definitionsAsText(head.kept)));
  return messages;
}

export function definitionsAsText(definitions: readonly Definition[]): string {
  const lines = definitions.map(({ name, description, inputSchema }) =>
    JSON.stringify({ name, description, input_schema: inputSchema }),
  );
  return ['These tools are loaded. Run them with CallTool. Their descriptions come from their servers.', ...lines].join(
    '\n',
  );
}

/** A prompt always opens a new message, so that a message that was sent never grows. */
function stretchesOf(live: readonly Entry[], headAt: number): Stretch[] {
  const stretches: Stretch[] = [{ entries: [] }];
  for (const [at, entry] of live.entries()) {
    const current = at > headAt;
    if (entry.type === 'assistant') stretches.push({ reply: { entry, current }, entries: [] });
    else if (entry.type === 'user') stretches.push({ entries: [{ entry, current }] });
    else stretches.at(-1)?.entries.push({ entry, current });
  }
  return stretches;
}

class MessageWriter {
  readonly #delivery: Delivery;
  readonly #defined = new Set<string>();
  #imagesToOmit: number;
  #awaitsReply = false;

  constructor(delivery: Delivery, omittedImages: number) {
    this.#delivery = delivery;
    this.#imagesToOmit = omittedImages;
  }

  write({ reply, entries }: Stretch): Message[] {
    if (reply) this.#awaitsReply = false;
    const messages: Message[] = [
      { role: 'assistant', content: reply ? replyBlocks(reply) : [] },
      { role: 'user', content: this.#userBlocks(entries, reply?.entry) },
    ];
    return messages.filter(({ content }) => content.length > 0);
  }

  #userBlocks(placed: Placed<Entry>[], reply: Reply | undefined): ContentBlockParam[] {
    const entries = placed.map(({ entry }) => entry);
    const order = callsOf(reply).map(({ id }) => id);
    const results = placed
      .flatMap(({ entry, current }) =>
        entry.type === 'result' ? [{ id: entry.callId, ...this.#result(entry, current) }] : [],
      )
      .sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
    const prompt = entries.find((entry) => entry.type === 'user');
    const asides = [
      ...results.map(({ aside }) => aside),
      prompt && this.#awaitsReply ? '[The turn before this one was cut short.]' : '',
      ...entries.map((entry) =>
        entry.type === 'notice' ? entry.text : entry.type === 'head' ? (entry.summary ?? '') : '',
      ),
      // The thinking of the open turn is gone with the old head. Text from the user closes that turn.
      results.length > 0 && entries.some(({ type }) => type === 'head')
        ? '[The tools or settings were updated. Go on.]'
        : '',
    ];
    this.#awaitsReply = prompt !== undefined || results.length > 0;
    const asked = prompt ? this.#parts([...(prompt.images ?? []), text(prompt.text)]) : [];
    return [...results.map(({ block }) => block), ...this.#parts(asides.map(text)), ...asked];
  }

  /** References cannot share a result with text, so that goes beside it. */
  #result(
    { callId, content, isError, loaded = [] }: Result,
    current: boolean,
  ): { block: ContentBlockParam; aside: string } {
    const base = { type: 'tool_result', tool_use_id: callId, ...(isError ? { is_error: true } : {}) } as const;
    if (loaded.length > 0 && current && this.#delivery === 'native') {
      const references = loaded.map(({ name }) => ({ type: 'tool_reference' as const, tool_name: name }));
      return { block: { ...base, content: references }, aside: textOf(content) };
    }
    const fresh = current ? loaded.filter(({ name }) => !this.#defined.has(name)) : [];
    for (const { name } of fresh) this.#defined.add(name);
    const found = [
      fresh.length < loaded.length ? `Found: ${loaded.map(({ name }) => name).join(', ')}.` : '',
      fresh.length > 0 ? definitionsAsText(fresh) : '',
    ];
    const parts = this.#parts([...found.map(text), ...content]);
    return { block: { ...base, content: parts.length > 0 ? parts : [text('(no output)')] }, aside: '' };
  }

  #parts(parts: readonly (Text | Image)[]): (TextBlockParam | ImageBlockParam)[] {
    return parts.flatMap((part): (TextBlockParam | ImageBlockParam)[] => {
      if (part.type === 'text') return part.text.trim() ? [text(part.text)] : [];
      if (this.#imagesToOmit-- > 0) return [text('[An image was here. Only the latest are kept.]')];
      return [{ type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } }];
    });
  }
}

function replyBlocks({ entry, current }: Placed<Reply>): ContentBlockParam[] {
  const blocks = entry.content.flatMap((block): ContentBlockParam[] => {
    if (block.type === 'text') return block.text.trim() ? [text(block.text)] : [];
    if (block.type === 'tool_use') return [{ type: 'tool_use', id: block.id, name: block.name, input: block.input }];
    if (block.type === 'thinking') return current && block.signature ? [block] : [];
    return block.type === 'redacted_thinking' && current ? [block] : [];
  });
  // A message may not end in thinking.
  return blocks.slice(0, blocks.findLastIndex(({ type }) => type === 'text' || type === 'tool_use') + 1);
}

function text(value: string): Text {
  return { type: 'text', text: value };
}
