// How `eval` and `lint` name a tool.
import type { Origin } from '../core/tool.ts';

export function labelOf({ server, tool }: Origin): string {
  return `${server}/${tool}`;
}
