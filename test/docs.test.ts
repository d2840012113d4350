import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { ROOT } from './support/world.ts';

const PAGES = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

function findTokens(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** As GitHub makes it from a heading. */
const toAnchor = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

function leadsSomewhere(page, href) {
  const [path, anchor] = href.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || findTokens(target, 'heading').map(toAnchor).includes(anchor));
}

test.for(['README.md', ...PAGES])('every link in %s leads to a file and a heading', (page) => {
  const links = findTokens(page, 'link', 'image').map(({ href }) => href);
  expect(links.filter((href) => !URL.canParse(href) && !leadsSomewhere(page, href))).toEqual([]);
});

test('the README lists every page', () => {
  expect(findTokens('README.md', 'link').map(({ href }) => href)).toEqual(expect.arrayContaining(PAGES));
});
