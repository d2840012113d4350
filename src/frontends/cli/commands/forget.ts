// `forget`: clears what search has learned from use.

import { formatLabel, formatModelName } from '../../../catalog/names.ts';
import { pluralize } from '../../../platform/text.ts';
import { matchesTool } from '../../../runtime/loaded-tools.ts';
import { LessonStore } from '../../../search/learning/store.ts';
import type { ToolOrigin } from '../../../types/tools.ts';
import { EXIT, type ExitCode, type Invocation, loadSetup } from '../invocation.ts';
import { print, printJson } from '../output.ts';

/** No word of a sentence looks like this. */
const TOOL_NAME = /[_/*]|\w-\w|[a-z][A-Z]/;

/** `undefined` if the words are no name but the rest of a sentence, such as "forget it" or "forget about it". */
export function forgetLearned([name, ...more]: string[], { options }: Invocation): ExitCode | undefined {
  if (more.length > 0 || /\s/.test(name ?? '')) return undefined;
  const { config } = loadSetup(options);
  const store = new LessonStore(config.folders.data);
  const isMeant = (tool: ToolOrigin): boolean => matchesTool(name ?? '', tool) || formatModelName(tool) === name;
  const lessons = store.forget(name === undefined ? undefined : isMeant);
  const tools = [...new Set(lessons.map(formatLabel))];
  const isName = (word: string): boolean =>
    TOOL_NAME.test(word) || config.mcp.servers.some(({ name }) => name === word);
  if (name !== undefined && tools.length === 0 && !isName(name) && !options.json) return undefined;

  if (options.json) printJson({ forgotten: tools });
  else if (tools.length > 0) print(`Forgot what was learned of ${pluralize(tools.length, 'tool')}.`);
  else print(name === undefined ? 'Nothing has been learned.' : `Nothing has been learned of ${name}.`);
  return EXIT.done;
}
