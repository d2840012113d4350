// What is embedded: of a tool, and of a query.
import { partsOf } from '../catalog/words.ts';
import { isObject } from '../core/json.ts';
import { head } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';

/** Leaves room for the parameters in what the model reads. */
const LONGEST_DESCRIPTION = 400;
const MOST_PARAMETERS = 30;
const MOST_SENTENCES = 6;
const FEWEST_WORDS = 3;

export function textOfTool({ server, tool, searchText, definition }: Tool): string {
  const plain = (name: string): string => partsOf(name).join(' ');
  const { properties } = definition.inputSchema;
  const parameters = Object.keys(isObject(properties) ? properties : {}).slice(0, MOST_PARAMETERS);
  return `${plain(server)}: ${plain(tool)}. ${head(searchText, LONGEST_DESCRIPTION)} (${parameters.map(plain).join(', ')})`;
}

/** The sentences of a query that has several. Each may ask for another tool, which one vector would blur. */
export function sentencesOf(query: string): string[] {
  const sentences = query
    .split(/(?<=[.?!;:])\s+|[\n。？！；]|,? (?:and )?then /i)
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence.split(/\s+/).length >= FEWEST_WORDS);
  return sentences.length > 1 ? sentences.slice(0, MOST_SENTENCES) : [];
}
