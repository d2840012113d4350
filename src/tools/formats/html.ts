// A web page as Markdown: its title, text, links and tables, without what a reader would not see.
import Turndown from 'turndown';
import { oneLine } from '../../platform/text.ts';

const UNSEEN = /^(script|style|noscript|template|svg|canvas|iframe|object)$/i;

export interface WebPage {
  html: string;
  url: string;
}

export function toMarkdown({ html, url }: WebPage): string {
  const service = new Turndown({ headingStyle: 'atx', bulletListMarker: '-', hr: '---' });
  // Backslashes would cost tokens, and hide a secret from the redactor.
  service.escape = (text) => text;
  const rule = (names: RegExp, replacement: (content: string, node: Element) => string): void =>
    void service.addRule(names.source, { filter: ({ nodeName }) => names.test(nodeName), replacement });

  let base = url;
  const link = (text: string, target: string | null): string | undefined => {
    const isUseful = text && target && !/^\s*(#|data:|javascript:)/i.test(target) && URL.canParse(target, base);
    return isUseful ? `[${text}](${new URL(target, base)})` : undefined;
  };
  const declared = /<base\s[^<>]*?href=["']([^"'<>]+)/i.exec(html)?.[1];
  if (declared && URL.canParse(declared, url)) base = new URL(declared, url).href;

  rule(/^title$/i, (content) => `Title: ${oneLine(content)}\n\n`);
  rule(/^a$/i, (content, node) => link(oneLine(content), node.getAttribute('href')) ?? content);
  rule(/^img$/i, (_, node) => {
    const text = oneLine(node.getAttribute('alt') ?? '');
    return link(text, node.getAttribute('src'))?.replace(/^/, '!') ?? text;
  });
  rule(/^pre$/i, (_, node) => formatCode(node));
  rule(/^t[dh]$/i, (content, node) => (isLayout(node) ? `\n\n${content}\n\n` : formatCell(content)));
  rule(/^tr$/i, (content, node) => (isLayout(node) ? content : formatRow(content, node)));
  rule(/^t(head|body|foot)$/i, (content) => content);
  rule(UNSEEN, () => '');
  return service.turndown(html);
}

function formatCode(node: Element): string {
  const code = readCode(node).replace(/\n+$/, '');
  const classes = `${node.getAttribute('class')} ${node.querySelector('code')?.getAttribute('class')}`;
  const language = /\blanguage-([\w+#-]+)/.exec(classes)?.[1] ?? '';
  const fence = (code.match(/`{3,}/g) ?? []).reduce((own, run) => (run.length < own.length ? own : `${run}\``), '```');
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

/** Highlighters often end a line with an element, and not with a line end. */
function readCode(node: Node): string {
  if (node.nodeName === 'BR') return '\n';
  if (node.nodeName === '#text') return node.textContent ?? '';
  const text = Array.from(node.childNodes, readCode).join('');
  return node.nodeName === 'DIV' && !text.endsWith('\n') ? `${text}\n` : text;
}

const layouts = new WeakMap<Element, boolean>();

/** A table that holds blocks of the page, and not data. */
function isLayout(node: Element): boolean {
  const table = node.closest('table') ?? node;
  if (!layouts.has(table)) layouts.set(table, Boolean(table.querySelector('table, pre, h1, h2, h3')));
  return layouts.get(table) === true;
}

function formatCell(content: string): string {
  return ` ${oneLine(content).replaceAll('|', '\\|')} |`;
}

function formatRow(content: string, node: Element): string {
  const isFirst = node.closest('table')?.querySelector('tr') === node;
  return `\n|${content}${isFirst ? `\n|${' --- |'.repeat(node.children.length)}` : ''}\n`;
}
