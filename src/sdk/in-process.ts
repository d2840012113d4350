// Connects to a server that lives in this process.
import { InMemoryTransport, type Transport } from '@modelcontextprotocol/client';
import type { McpServerInstance } from './option-types.ts';

/** An instance takes one client at a time. Ours carry this, to make another like themselves for a second query. */
export const ANOTHER: unique symbol = Symbol('another instance');

export interface Repeatable extends McpServerInstance {
  isConnected?(): boolean;
  [ANOTHER]?(): McpServerInstance;
}

export async function connectInProcess(instance: Repeatable): Promise<Transport> {
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const free = (instance.isConnected?.() && instance[ANOTHER]?.()) || instance;
  await free.connect(theirs as never);
  return ours;
}
