// The input of `eval`: one {id, query, relevant: ["server/name"]} a line.
import { z } from 'zod';
import { text, texts } from '../config/shapes.ts';
import { readTextFile } from '../config/text-file.ts';
import { messageOf, UsageError } from '../core/errors.ts';

const FORM = 'Each line is one object, such as {"query": "post a message", "relevant": ["slack/post_message"]}.';

const schema = z.looseObject(
  {
    id: z.union([z.string(), z.number()], { error: 'must be a string or a number' }).nullish(),
    query: text.regex(/\S/, { error: 'is empty' }),
    relevant: texts.nullish(),
  },
  { error: 'must be an object' },
);

export interface Query {
  /** The line's number, unless it has an id of its own. */
  id: string | number;
  line: number;
  query: string;
  /** Empty if the query has no labels. */
  relevant: string[];
}

export function readQueries(path: string): Query[] {
  const content = readTextFile(path);
  if (content === undefined) throw new UsageError(`There is no file ${path}.`);
  const queries = content
    .split(/\r\n|\r|\n/)
    .flatMap((written, at) => (written.trim() ? [readLine(written, at + 1, path)] : []));
  if (queries.length === 0) throw new UsageError(`${path} has no queries. ${FORM}`);
  return queries;
}

function readLine(written: string, line: number, path: string): Query {
  const mistake = (problem: string): UsageError => new UsageError(`${path}, line ${line}: ${problem}. ${FORM}`);
  let value: unknown;
  try {
    value = JSON.parse(written);
  } catch (error) {
    throw mistake(`not valid JSON (${messageOf(error)})`);
  }
  const { data, error } = schema.safeParse(value);
  if (data) return { id: data.id ?? String(line), line, query: data.query, relevant: data.relevant ?? [] };
  const [issue] = error.issues;
  throw mistake(`${issue?.path.join('.') || 'it'} ${issue?.message}`);
}
