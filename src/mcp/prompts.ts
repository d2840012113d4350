// The prompts that a server offers.
import { z } from 'zod';
import { isObject } from '../core/json.ts';
import type { ServerPrompt } from '../core/server.ts';
import { textOf } from '../core/tool.ts';
import type { Asking, Link } from './link.ts';
import { partsOf } from './results.ts';

const promptSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  arguments: z.array(z.object({ name: z.string(), required: z.boolean().catch(false) })).catch([]),
});

/** Trouble with prompts is no reason to go without a server's tools, so this never fails. */
export async function listPrompts(link: Link, asking: Asking): Promise<ServerPrompt[]> {
  const listed = link.offers('prompts') ? await link.list('prompts/list', 'prompts', asking).catch(() => []) : [];
  return listed.flatMap((prompt) => promptSchema.safeParse(prompt).data ?? []);
}

export async function getPrompt(
  link: Link,
  name: string,
  values: Record<string, string>,
  asking: Asking,
): Promise<string> {
  const { messages } = await link.request('prompts/get', { name, arguments: values }, asking);
  return [messages ?? []]
    .flat()
    .filter(isObject)
    .map(({ content }) => textOf([content].flat().flatMap(partsOf)))
    .join('\n\n');
}
