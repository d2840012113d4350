// Draws the rows of a headless terminal as an SVG, in the colours of a dark theme.
const [CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN] = [8.4, 19, 14, 16];
const [BACKGROUND, FOREGROUND] = ['#16181d', '#dfe2e7'];
/** Black, red, green, yellow, blue, magenta, cyan and white. The bright eight share them, but for grey. */
const PALETTE = ['#3b4048', '#ef7078', '#98c379', '#e5c07b', '#61afef', '#c678dd', '#56b6c2', FOREGROUND];
const GREY = '#8b929e';
/** Fonts draw these badly, so each becomes a rectangle of this opacity. */
const SHADES = { '█': 1, '▓': 0.8, '▒': 0.6, '░': 0.3 };

const escapeXml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const toX = (column) => (MARGIN + column * CELL_WIDTH).toFixed(1);

function getFill(cell) {
  if (cell.isFgDefault()) return cell.isDim() ? GREY : FOREGROUND;
  return cell.getFgColor() === 8 ? GREY : PALETTE[cell.getFgColor() % 8];
}

/** Stretches of one style. Each word is placed by itself, so the columns line up in any font. */
function splitRuns(line) {
  const runs = [];
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    const text = cell.getChars().trim();
    if (text === '') continue;
    const style = `fill="${getFill(cell)}"${cell.isBold() ? ' font-weight="bold"' : ''}`;
    const [last, shade] = [runs.at(-1), SHADES[text]];
    if (last?.style === style && last.shade === shade && last.end === column)
      Object.assign(last, { text: last.text + text, end: column + 1 });
    else runs.push({ text, style, shade, start: column, end: column + 1 });
  }
  return runs;
}

function drawRun({ text, style, shade, start, end }, row) {
  const [top, width] = [MARGIN + row * CELL_HEIGHT, ((end - start) * CELL_WIDTH).toFixed(1)];
  return shade
    ? `<rect x="${toX(start)}" y="${top + 2}" width="${width}" height="${CELL_HEIGHT - 4}" ${style} opacity="${shade}"/>`
    : `<text x="${toX(start)}" y="${top + FONT_SIZE}" ${style}>${escapeXml(text)}</text>`;
}

export function drawTerminal(xterm, title) {
  const { active } = xterm.buffer;
  const lines = Array.from({ length: active.length }, (_, row) => splitRuns(active.getLine(row)));
  const rows = lines.slice(0, lines.findLastIndex((runs) => runs.length > 0) + 1);
  const [width, height] = [Math.ceil(2 * MARGIN + xterm.cols * CELL_WIDTH), 2 * MARGIN + rows.length * CELL_HEIGHT];
  const font = `font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="${FONT_SIZE}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" ${font}>`,
    `<title>${escapeXml(title)}</title>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`,
    ...rows.map((runs, row) => runs.map((run) => drawRun(run, row)).join('')).filter(Boolean),
    '</svg>\n',
  ].join('\n');
}
