// Write: creates a file, or replaces one that the model has seen whole.
import * as z from 'zod';
import { keepLineEnds } from '../../platform/line-ends.ts';
import { type BuiltInTool, defineTool } from './define.ts';
import { changingFile, type FileToChange, filePath, fileTitle, type Revision } from './files.ts';

const input = z.object({ file_path: z.string(), content: z.string() });

export const writeTool: BuiltInTool = defineTool({
  name: 'Write',
  description: 'Create a file, or replace one that you have read.',
  input,
  readOnly: false,
  inScripts: true,
  touches: 'write',
  target: filePath,
  title: fileTitle,
  ...changingFile(replaceContent),
});

function replaceContent({ content }: z.infer<typeof input>, { path, text, seen }: FileToChange): Revision {
  if (text === undefined) return { text: content, report: `Created ${path}.` };
  if (text !== '' && !seen) throw new Error(`${path} exists. Read it before you replace it.`);
  if (text !== '' && seen?.unseenFrom)
    throw new Error(
      `You have not seen all of ${path}: line ${seen.unseenFrom} was not read, was cut, or holds a secret. Use Edit, or Read the rest before you replace it.`,
    );
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const marked = content.startsWith('\uFEFF') ? content : mark + content;
  return { text: keepLineEnds(text, marked), report: `Replaced ${path}.` };
}
