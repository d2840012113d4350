// Tells from the bytes themselves whether the API would take them as an image. Senders mislabel them.
import { imageDimensionsFromData } from 'image-dimensions';
import { megabytes } from './limits.ts';
import type { Image } from './tool.ts';

const TYPES: Record<string, Image['mediaType']> = {
  png: 'image/png',
  jpeg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};
const LONGEST_SIDE = 8000;
/** The smallest limit of any platform: 5 MB as base64. */
const MOST_BYTES = 3.75 * 1024 * 1024;

/** The image, or why it cannot be sent, or `undefined` if the bytes are no image of a type that the API knows. */
export function pictureOf(bytes: Buffer): Image | string | undefined {
  const { type = '', width = 0, height = 0 } = imageDimensionsFromData(bytes) ?? {};
  const mediaType = TYPES[type];
  if (!mediaType || width * height === 0) return undefined;
  if (Math.max(width, height) > LONGEST_SIDE)
    return `at ${width}×${height} it is over ${LONGEST_SIDE} pixels on a side`;
  if (bytes.length > MOST_BYTES) return `at ${megabytes(bytes.length)} it is over ${megabytes(MOST_BYTES)}`;
  return { type: 'image', mediaType, data: bytes.toString('base64'), width, height };
}
