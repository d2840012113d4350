// The API limits the images of a request by number and size, so the oldest give way.
import type { Entry } from '../core/entry.ts';
import type { Image } from '../core/tool.ts';

const MOST_IMAGES = 100;
/** With more images than this, none may be over `SMALL_SIDE` pixels. */
const FEW_IMAGES = 20;
const SMALL_SIDE = 2000;
/** Of base64, which leaves room in the smallest body that a platform takes. */
const MOST_BYTES = 15_000_000;
const PIXELS_PER_TOKEN = 750;
const MOST_TOKENS = 4800;

export function imagesOf(entry: Entry): Image[] {
  if (entry.type === 'result') return entry.content.filter((part) => part.type === 'image');
  return entry.type === 'user' ? (entry.images ?? []) : [];
}

export function imageTokens({ width, height }: Image): number {
  return Math.min(MOST_TOKENS, Math.ceil((width * height) / PIXELS_PER_TOKEN));
}

/** How many of the oldest images to omit. When more must go, half go, so that this seldom changes. */
export function imagesToOmit(live: readonly Entry[], omitted: number): number {
  const images = live.flatMap(imagesOf);
  let omit = omitted;
  while (!areAllowed(images.slice(omit))) omit += Math.ceil((images.length - omit) / 2);
  return omit;
}

function areAllowed(images: readonly Image[]): boolean {
  const hasLarge = images.some(({ width, height }) => Math.max(width, height) > SMALL_SIDE);
  const bytes = images.reduce((total, { data }) => total + data.length, 0);
  return images.length <= (hasLarge ? FEW_IMAGES : MOST_IMAGES) && bytes <= MOST_BYTES;
}
