// What a running session tells whoever listens. The chat, piped runs and query() know nothing else of the loop.
import type { RawMessageStreamEvent, StopReason } from '@anthropic-ai/sdk/resources/messages';
import type { Entry } from '../core/entry.ts';
import type { JsonObject } from '../core/json.ts';
import type { Progress } from '../core/tool.ts';
import type { Retry } from '../model/client.ts';

export interface ShownCall {
  id: string;
  /** The real name of the tool, also where it was called by an alias or through CallTool. */
  tool: string;
  input: JsonObject;
}

export type AgentEvent =
  /** Something was written to the log. */
  | { type: 'entry'; entry: Entry }
  | { type: 'request' }
  | { type: 'stream'; event: RawMessageStreamEvent }
  /** What was streamed since the request is void. */
  | { type: 'retry'; retry: Retry }
  | { type: 'call'; call: ShownCall }
  | { type: 'refused'; call: ShownCall; reason: string }
  | { type: 'progress'; callId: string; progress: Progress }
  | { type: 'compacting' }
  | { type: 'compacted'; trigger: 'auto' | 'manual'; tokensBefore: number }
  | { type: 'warning'; text: string }
  /** The servers or the user's choices changed. */
  | { type: 'state' };

export type Ending =
  | { kind: 'answered'; text: string; stopReason: StopReason | null }
  | { kind: 'interrupted' }
  | { kind: 'max-turns' | 'failed'; message: string };
