// The SDK's client, checking only as much of the handshake as is used. The SDK's own check fails a server for an odd
// icon or title, and first builds the schemas of the whole protocol, which is a tenth of our start-up.
import { Client } from '@modelcontextprotocol/client';
import { z } from 'zod';

const handshake = z.object({
  protocolVersion: z.string(),
  capabilities: z.looseObject({}).catch({}),
  instructions: z.string().optional().catch(undefined),
});

type Request = (request: { method: string }, ...rest: unknown[]) => Promise<unknown>;

export class LenientClient extends Client {
  constructor(...parameters: ConstructorParameters<typeof Client>) {
    super(...parameters);
    const strict = this.request.bind(this) as Request;
    const request: Request = (given, ...rest) =>
      given.method === 'initialize' ? strict(given, handshake, ...rest) : strict(given, ...rest);
    Object.assign(this, { request });
  }
}
