// How many tokens each kind of text may take. Every figure follows the window.
import type { ModelProfile } from '../model/profile.ts';

export interface Allowance {
  /** The names and instructions of all servers together. */
  introductions: number;
  /** The instructions that come with the first loaded tools of servers, in one notice. */
  instructions: number;
  projectInstructions: number;
  /** Tools that ask for themselves to be loaded always. */
  volunteers: number;
  /** All the tools that may be up front while search is on. */
  upFront: number;
  /** The definitions that one search loads. */
  found: number;
  /** Those that a compaction keeps. */
  kept: number;
  /** The results of all the calls of one reply. */
  results: number;
  /** A request that is larger is compacted first. */
  request: number;
}

export function allowanceOf({ window, replyTokens }: ModelProfile): Allowance {
  const share = (divisor: number): number => Math.floor(window / divisor);
  return {
    introductions: Math.min(6000, share(8)),
    instructions: share(10),
    projectInstructions: share(10),
    volunteers: share(10),
    upFront: window < 32_000 ? share(5) : window - replyTokens - share(10),
    found: share(5),
    kept: share(10),
    results: share(5),
    request: Math.floor(0.9 * (window - replyTokens)),
  };
}

/** A search stays short of a compaction, which would drop what it found before the model could use it. */
export function roomForSearch(profile: ModelProfile, used: number): number {
  const { found, request, instructions } = allowanceOf(profile);
  return Math.max(found / 4, Math.min(found, request - used - instructions));
}
