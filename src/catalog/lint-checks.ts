// The checks of `lint` that need no search: of one server, of one tool, and of a pair of tools.
import { isObject } from '../core/json.ts';
import type { ServerState } from '../core/server.ts';
import { compact, count, cut, grouped, oneLine, someOf } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';
import { openingOf } from './fields.ts';
import type { Problem } from './lint-rules.ts';
import { THESAURUS } from './thesaurus.ts';
import { partsOf, termsOf, wordsOf } from './words.ts';

const FEWEST_WORDS = 4;
const MOST_TOKENS = 3000;
const LEAST_LIKENESS = 0.75;
/** Words that say nothing of what a tool does. */
const EMPTY = new Set(
  `query run execute exec handle handler process manage call use perform invoke action operation tool api mcp helper
  util utils generic misc main function data info thing things stuff`.split(/\s+/),
);
/** Words that say something only with an object, which may be the server's own name, as in get_weather. */
const ACTIONS = new Set(termsOf('get set list search find fetch read write create add update delete remove send'));

export interface Expectations {
  descriptionLength: number;
  /** A catalog file has no place for them. */
  hasInstructions: boolean;
}

export function checkServer({ status, tools, instructions, error }: ServerState, expected: Expectations): Problem[] {
  if (status === 'disabled') return [];
  if (status !== 'connected')
    return [
      { rule: 'not-connected', detail: `Its state is ${status}${error ? `: ${cut(oneLine(error), 200)}` : ''}.` },
    ];
  if (instructions.length > expected.descriptionLength)
    return [{ rule: 'cut-text', detail: tooLong('Its instructions are', instructions, expected) }];
  return expected.hasInstructions && tools.length > 0 && !instructions.trim()
    ? [{ rule: 'no-instructions', detail: 'The server has no instructions.' }]
    : [];
}

export function checkTool(tool: Tool, expected: Expectations): Problem[] {
  const { definition, searchText, tokens } = tool;
  const undescribed = undescribedParameters(tool);
  const adapted = tool.adaptations.filter((adaptation) => adaptation !== 'name aliased');
  const problems: (Problem | false)[] = [
    hasVagueName(tool) && { rule: 'vague-name', detail: 'Its name does not say what it does to what.' },
    hasThinDescription(tool) && {
      rule: 'thin-description',
      detail: searchText
        ? `"${cut(oneLine(searchText), 80)}" says little more than its name.`
        : 'It has no description.',
    },
    !searchText.startsWith(definition.description) && {
      rule: 'cut-text',
      detail: tooLong('Its description is', searchText, expected),
    },
    tokens > MOST_TOKENS && { rule: 'large-definition', detail: `Loading it costs ~${compact(tokens)} tokens.` },
    undescribed.length > 0 && { rule: 'undescribed-parameter', detail: `No description: ${someOf(undescribed, 6)}.` },
    definition.name !== tool.fullName && { rule: 'aliased-name', detail: `The model must call it ${definition.name}.` },
    adapted.length > 0 && { rule: 'adapted-schema', detail: `Adapted for the API: ${adapted.join(', ')}.` },
  ];
  return problems.filter((problem) => problem !== false);
}

/** Nearly the same description, in which not even the words of their names tell the two apart. */
export function areNearDuplicates(one: Tool, other: Tool): boolean {
  const named = [one, other].flatMap(namingTerms).flatMap((term) => [term, ...synonymsOf(term)]);
  function areAlike(part: (description: string) => string): boolean {
    const ours = new Set(termsOf(part(one.definition.description)));
    const theirs = new Set(termsOf(part(other.definition.description)));
    const unmatched = [...lacking(ours, theirs), ...lacking(theirs, ours)];
    const likeness = 1 - unmatched.length / (ours.size + theirs.size);
    return likeness >= LEAST_LIKENESS && !unmatched.some((term) => named.includes(term));
  }
  // Shared boilerplate makes whole descriptions alike, and a shared heading their openings.
  return areAlike(openingOf) && areAlike((description) => description);
}

function lacking(terms: ReadonlySet<string>, from: ReadonlySet<string>): string[] {
  return [...terms].filter((term) => !from.has(term) && !synonymsOf(term).some((other) => from.has(other)));
}

/** A search treats "get" and "list" alike, but one thing and many are two jobs. */
function synonymsOf(term: string): string[] {
  const synonyms = [...(THESAURUS.same.get(term) ?? []), ...(THESAURUS.loose.get(term) ?? [])];
  return term === 'list' ? [] : synonyms.filter((other) => other !== 'list');
}

function namingTerms({ server, tool }: Tool): string[] {
  return termsOf(`${server} ${partsOf(tool).join(' ')}`);
}

function hasVagueName({ tool, server }: Tool): boolean {
  const words = partsOf(tool).map((part) => part.toLowerCase().replace(/^v?\d+$|\d+$/, ''));
  const terms = termsOf(words.filter((word) => !EMPTY.has(word)).join(' '));
  const servers = termsOf(server);
  return terms.every((term) => ACTIONS.has(term)) || terms.every((term) => servers.includes(term));
}

function hasThinDescription(tool: Tool): boolean {
  const terms = termsOf(tool.searchText);
  const named = namingTerms(tool);
  // A script without spaces has more terms than words.
  const length = Math.max(wordsOf(tool.searchText).length, terms.length);
  return length < FEWEST_WORDS || terms.every((term) => named.includes(term));
}

function undescribedParameters({ definition: { inputSchema }, renamedKeys }: Tool): string[] {
  const { properties, $defs } = inputSchema;
  const says = (schema: unknown): boolean =>
    isObject(schema) && typeof schema.description === 'string' && schema.description.trim() !== '';
  const isDescribed = (schema: unknown): boolean =>
    isObject(schema) &&
    (says(schema) ||
      (isObject($defs) && says($defs[String(schema.$ref).replace('#/$defs/', '')])) ||
      [schema.items, schema.anyOf, schema.oneOf, schema.allOf].flat().some(isDescribed));
  return Object.entries(isObject(properties) ? properties : {})
    .filter(([, schema]) => !isDescribed(schema))
    .map(([name]) => (Object.hasOwn(renamedKeys, name) ? (renamedKeys[name] ?? name) : name));
}

function tooLong(subject: string, text: string, { descriptionLength }: Expectations): string {
  return `${subject} ${count(text.length, 'character')} long, and cut at ${grouped(descriptionLength)}.`;
}
