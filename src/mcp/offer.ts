// What a server offers, adapted for the catalog.
import { adaptTools } from '../catalog/adapt.ts';
import type { ServerState } from '../core/server.ts';
import type { Host } from './host.ts';
import type { Link } from './link.ts';
import { resourceTools } from './resources.ts';

export interface Offer extends Pick<ServerState, 'tools' | 'leftOut' | 'instructions' | 'prompts'> {
  /** The names of the tools that stand for its resources. */
  resourceTools: string[];
}

/** All but the prompts, for which nothing should wait. */
export async function askOffer(
  server: string,
  link: Link,
  { config, scrubber }: Host,
): Promise<Omit<Offer, 'prompts'>> {
  const { descriptionLength, startTimeoutMs } = config.mcp;
  const listed = await link.listTools({ timeoutMs: startTimeoutMs });
  const added = link.offers('resources') ? resourceTools(listed) : [];
  return {
    ...(await adaptTools(server, [...listed, ...added], { descriptionLength, scrubber })),
    instructions: scrubber.text(link.instructions).trim(),
    resourceTools: added.map(({ name }) => name),
  };
}
