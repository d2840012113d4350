// What a driving program sends, checked: its prompts, and its answers about calls.
import { z } from 'zod';
import type { Approval, Approve, Question } from '../agent/approvals.ts';
import type { Prompt } from '../core/entry.ts';
import { messageOf, UsageError } from '../core/errors.ts';
import { pictureOf } from '../core/picture.ts';

const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), source: z.object({ type: z.literal('base64'), data: z.string() }) }),
]);
const userMessage = z.object({ message: z.object({ content: z.union([z.string(), z.array(block)]) }) });

const verdict = z.discriminatedUnion('behavior', [
  z.object({ behavior: z.literal('allow'), updatedInput: z.record(z.string(), z.unknown()).nullish() }),
  z.object({ behavior: z.literal('deny'), message: z.string().optional(), interrupt: z.boolean().optional() }),
]);

export function promptOf(message: unknown): Prompt {
  const content = typeof message === 'string' ? message : userMessage.safeParse(message).data?.message.content;
  if (content === undefined)
    throw new UsageError(
      'A prompt must be {type: "user", message: {role: "user", content}}, with text, or blocks of text and base64 images.',
    );
  const blocks = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;
  const text = blocks.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n\n');
  const images = blocks.flatMap((part) => {
    if (part.type !== 'image') return [];
    const picture = pictureOf(Buffer.from(part.source.data, 'base64')) ?? 'it is no PNG, JPEG, GIF or WebP';
    if (typeof picture === 'string') throw new UsageError(`An image of the prompt cannot be sent: ${picture}.`);
    return [picture];
  });
  if (!text.trim() && images.length === 0) throw new UsageError('The prompt is empty.');
  return { type: 'user', text, ...(images.length > 0 ? { images } : {}) };
}

/** Anything but a clear yes, a failure to answer included, is a no. */
export function approverOf(
  ask: (question: Question, signal: AbortSignal) => Promise<unknown>,
  interrupt: () => void,
): Approve {
  return async (question, signal): Promise<Approval> => {
    try {
      const answer = verdict.safeParse(await ask(question, signal)).data;
      if (!answer) throw new Error('it must be {behavior: "allow"} or {behavior: "deny", message}');
      if (answer.behavior === 'allow') return { behavior: 'allow', input: answer.updatedInput ?? undefined };
      if (answer.interrupt) interrupt();
      return { behavior: 'deny', message: answer.message };
    } catch (error) {
      return { behavior: 'deny', message: `(no valid answer came: ${messageOf(error)})` };
    }
  };
}
