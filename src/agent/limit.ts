// The last step of the pipeline: whatever a tool returned becomes something that fits and that the API accepts.
import { messageOf } from '../core/errors.ts';
import { megabytes } from '../core/limits.ts';
import { pictureOf } from '../core/picture.ts';
import type { Scrubber } from '../core/scrubber.ts';
import { count, head } from '../core/text.ts';
import type { Binary, Image, Outcome, Text } from '../core/tool.ts';
import { LONGEST_LINE } from '../tools/read.ts';

const LONGEST_PREVIEW = 4000;
const MOST_IMAGES = 10;

export interface Limits {
  roomBytes: number;
  scrubber: Scrubber;
  /** Whether the model has Read. If not, the preview is all that it can see. */
  canRead: boolean;
  /** Saves data under a name that ends with `suffix`, and returns the path. */
  save(suffix: string, data: string | Buffer): string;
}

export function limit({ parts }: Outcome, limits: Limits): (Text | Image)[] {
  let images = 0;
  const content = parts.map((part, at): Text | Image => {
    if (part.type === 'text') return text(limits.scrubber.text(part.text));
    const bytes = Buffer.from(part.data.replace(/^data:[^,]*,/, ''), 'base64');
    const picture = pictureOf(bytes) ?? 'it is no PNG, JPEG, GIF or WebP image';
    if (typeof picture !== 'string' && images++ < MOST_IMAGES) return picture;
    const why = typeof picture === 'string' ? picture : `a result holds at most ${MOST_IMAGES} images`;
    return text(
      `[${describe(part, bytes)} cannot be shown: ${why}. ${saved(limits, `-${at}.${extensionOf(part)}`, bytes)}]`,
    );
  });
  const whole = content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
  if (Buffer.byteLength(whole) <= limits.roomBytes) return content;
  return [text(spill(whole, limits)), ...content.filter((part) => part.type === 'image')];
}

/** Read cuts long lines and refuses NUL, so it is sent to a copy that has neither. */
function spill(whole: string, limits: Limits): string {
  const folded = whole.replaceAll('\0', '␀').replace(new RegExp(`[^\\n]{${LONGEST_LINE / 2}}(?=[^\\n])`, 'gu'), '$&\n');
  const exact =
    folded === whole ? '' : ` Long lines are folded there. An exact copy: ${saved(limits, '-exact.txt', whole)}`;
  const size = `${count(whole.length, 'character')} in ${count(folded.split('\n').length, 'line')}`;
  const side = Math.floor(Math.min(limits.canRead ? LONGEST_PREVIEW : whole.length, limits.roomBytes / 4) / 2);
  return [
    `The result is too large to show (${size}). ${limits.canRead ? 'Use Read with offset and limit, or Grep. ' : ''}${saved(limits, '.txt', folded)}${exact}`,
    `It begins:\n${head(whole, side)}`,
    `It ends:\n${whole.slice(-side).toWellFormed()}`,
  ].join('\n\n');
}

function saved({ save }: Limits, suffix: string, data: string | Buffer): string {
  try {
    return `It is saved as ${save(suffix, data)} `;
  } catch (error) {
    return `It could not be saved: ${messageOf(error)}`;
  }
}

function describe({ mediaType }: Binary, bytes: Buffer): string {
  return `Data of type ${head(mediaType, 80).toWellFormed()} (${megabytes(bytes.length)})`;
}

function extensionOf({ mediaType }: Binary): string {
  return /^\w+\/(\w{1,8})(?![\w.-])/.exec(mediaType)?.[1] ?? 'bin';
}

function text(value: string): Text {
  return { type: 'text', text: value };
}
