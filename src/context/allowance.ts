// How many tokens each kind of text may take. Every figure follows the window.
import type { ModelProfile } from '../model/profile.ts';

export interface Allowance {
  /** The names and instructions of all servers together. */
  introductions: number;
  /** One server's instructions. */
  instructions: number;
  projectInstructions: number;
  /** Tools that ask for themselves to be loaded always. */
  volunteers: number;
  /** All the tools that may be up front while search is on. */
  upFront: number;
  /** The definitions that one search loads, and those that a compaction keeps. */
  found: number;
  /** The results of all the calls of one reply. */
  results: number;
  /** A request that is larger is compacted first. */
  request: number;
}

export function allowanceOf({ window, replyTokens }: ModelProfile): Allowance {
  const share = (divisor: number): number => Math.floor(window / divisor);
  return {
    introductions: Math.min(6000, share(8)),
    instructions: share(20),
    projectInstructions: share(10),
    volunteers: share(10),
    upFront: window < 32_000 ? share(5) : window - replyTokens - share(10),
    found: share(5),
    results: share(5),
    request: Math.floor(0.9 * (window - replyTokens)),
  };
}
