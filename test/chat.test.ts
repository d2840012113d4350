import { expect } from 'vitest';
import { call, find, hang, text } from './support/api.ts';
import { serveAuthority } from './support/authority.ts';
import { chat, ctrl, KEYS, Terminal } from './support/terminal.ts';
import { test } from './support/test.ts';
import { ADD, many, notes, tool } from './support/tools.ts';

const ALLOW = ['--allowedTools', 'mcp__notes'];
const add = call(ADD, { text: 'milk' });
const promptOf = ({ body }) => body.messages.at(-1).content.at(-1).text;
const times = (whole, part) => whole.split(part).length - 1;

test('it shows each search, each call, and the indicator as it changes', async ({ world }) => {
  world.servers({ notes: notes(), broken: { dies: 'no luck' } });
  await world.script([{ thought: 'A notes tool should do.', blocks: [find('select:add_note')] }, add, 'Saved **it**.']);
  const screen = await chat(world, ALLOW, { columns: 120, env: { ENABLE_TOOL_SEARCH: 'auto:0' } });
  await screen.shows(
    /tool search: on \(auto:0, tools are <1% of the window\) · 0 loaded \/ 2 deferred · 1\/2 servers, 1 failed\n█▓░+ 0% · ~/,
  );
  await screen.enter('Save it');
  await screen.shows(/Saved it\.[\s\S]*1 loaded \/ 1 deferred.*\n█▓▒░+ 0% · \d/);
  expect(screen.text).toMatch(
    /no luck[\s\S]*A notes tool should do\.\s+⌕ ToolSearch "select:add_note"\n {2}loaded mcp__notes__add_note\n● mcp__notes__add_note text="milk" → ran add_note · \d/,
  );
});

test('the editor: wide characters, lines, completion, and a history that lasts', async ({ world }) => {
  world.write('src/main.ts', '');
  const requests = await world.script();
  const screen = await chat(world);
  await screen.press('한', '글', 'x', KEYS.left, KEYS.left);
  await expect.poll(() => screen.cursor).toEqual({ row: '> 한글x', column: 4 });
  await screen.press(ctrl('e'), ctrl('j'), '@sr', KEYS.tab, KEYS.tab);
  await screen.paste('a\r\nb');
  await expect.poll(() => screen.cursor).toEqual({ row: '  b', column: 3 });
  expect(requests).toEqual([]);
  await screen.press(KEYS.enter);
  await screen.shows(/Done\./);
  await screen.press('/ex', KEYS.tab, KEYS.enter);
  await expect.poll(() => screen.exitCode).toBe(0);

  const next = await chat(world);
  await next.press(KEYS.up);
  await next.shows(/> \/exit/);
  await next.press(ctrl('u'), ctrl('r'), 'main', KEYS.enter, KEYS.enter);
  await expect.poll(() => requests.map(promptOf)).toEqual(Array(2).fill('한글x\n@src/main.ts a\nb'));
});

test('Ctrl-C clears, then exits, and leaves the terminal as it was', async ({ world }) => {
  const screen = await chat(world);
  await screen.press('draft');
  await screen.shows(/> draft/);
  await screen.press(ctrl('c'));
  await screen.shows(/> Ask anything/);
  await screen.press(ctrl('c'));
  await expect.poll(() => screen.exitCode).toBe(0);
  expect(screen.xterm.modes.bracketedPasteMode).toBe(false);
  expect(screen.raw.lastIndexOf('\u001B[?25h')).toBeGreaterThan(screen.raw.lastIndexOf('\u001B[?25l'));
});

test('Esc interrupts a stream or a tool, and what is typed meanwhile waits its turn', async ({ world }) => {
  world.servers({ notes: notes({}, { hang: true, progress: { progress: 1, total: 4, message: 'filing' } }) });
  let release = null;
  const requests = await world.script([
    hang,
    add,
    () => new Promise((resolve) => (release = resolve)),
    'Fourth answer.',
  ]);
  const screen = await chat(world, ALLOW);
  await screen.enter('One');
  await expect.poll(() => requests).toHaveLength(1);
  await screen.press(KEYS.escape);
  await screen.shows(/Interrupted/);
  await screen.enter('Two');
  await screen.shows(/25% filing/);
  await screen.press(KEYS.escape);
  await screen.shows(/✗ mcp__notes__add_note[\s\S]*> Ask anything/);
  await screen.enter('Three');
  await screen.enter('Four');
  await screen.shows(/next: Four/);
  await expect.poll(() => release).not.toBeNull();
  release('Third answer.');
  await screen.shows(/Third answer[\s\S]*Fourth answer/);
  expect(world.recorded('cancelled')).toHaveLength(1);
});

test('an approval shows everything, is not answered by keys typed ahead, and can be remembered or refused', async ({
  world,
}) => {
  world.servers({ notes: notes() });
  world.write('a.txt', 'old\n');
  const long = call(ADD, { text: `${'line\n'.repeat(60)}the\u202Eend` });
  const requests = await world.script([
    long,
    add,
    call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' }),
  ]);
  const screen = await chat(world);
  await screen.enter('Go');
  const drumming = setInterval(() => screen.pty.write(KEYS.enter), 20);
  await screen.shows(/the\\u\{202e\}end[\s\S]*Allow mcp__notes__add_note\?/);
  await screen.press(...Array(15).fill(KEYS.enter));
  clearInterval(drumming);
  expect(world.calls()).toEqual([]);
  await screen.answer(/always for this tool/, KEYS.down, KEYS.enter);
  await screen.answer(/-old\n {2}\+new\n[\s\S]*Allow Edit\?/, '3', KEYS.enter, 'keep it', KEYS.enter);
  await screen.shows(/Done\./);
  expect([world.calls().length, world.read('a.txt'), requests[3].results[0].text]).toEqual([
    2,
    'old\n',
    expect.stringContaining('keep it'),
  ]);
  expect(screen.tallestFrame).toBeLessThan(24);
});

test.for([
  [80, 24],
  [40, 12],
])('a long stream at %i×%i is printed once, in frames shorter than the window', async ([columns, rows], { world }) => {
  const lines = Array.from({ length: 150 }, (_, at) => `- item ${at} ends`);
  const table = `| a | b |\n|---|---|\n${'| 1 | 2 |\n'.repeat(40)}`;
  await world.script([
    { blocks: [`${lines.join('\n')}\n\n${'word '.repeat(600)}fin\n\n${table}\nThe end.`], paceMs: 4 },
  ]);
  const screen = await chat(world, [], { columns, rows });
  await screen.enter('Go');
  await screen.shows(/The end\.[\s\S]*Ask anything/);
  expect(screen.text.match(/item \d+ ends/g)).toEqual(lines.map((line) => line.slice(2)));
  expect([times(screen.text, 'word'), times(screen.text, '1  2'), times(screen.text, 'tool search')]).toEqual([
    600, 40, 1,
  ]);
  expect(screen.tallestFrame).toSatisfy((height) => height > 4 && height < rows);
  expect(screen.raw).not.toContain('\u001B[2J');
});

test('a resize leaves no ghost, and prints nothing again', async ({ world }) => {
  world.servers({ notes: notes() });
  await world.script(['An answer.']);
  const screen = await chat(world, [], { columns: 120, rows: 30 });
  await screen.enter('Go');
  await screen.shows(/An answer\.[\s\S]*Ask anything/);
  await screen.paste(`${'draft '.repeat(18)}\nlast`);
  await screen.shows(/ {2}last/);
  for (const [columns, form] of [
    [40, /\)\n0 loaded/],
    [100, /true\) · 0 loaded/],
  ]) {
    screen.resize(columns, 24);
    await screen.shows(form);
    await expect
      .poll(() => ['An answer.', '> draft', 'tool search', '% ·'].map((part) => times(screen.text, part)))
      .toEqual([1, 1, 1, 1]);
  }
});

test('control sequences from models and servers never reach the terminal, and NO_COLOR is kept', async ({ world }) => {
  const evil = (words) => `${words}\u001B]0;owned\u0007\u001B[2J\u009B31m\u001B[31m`;
  const tools = [tool(evil('odd'), evil('About'), { does: { result: { content: [text(evil('Result'))] } } })];
  world.servers({ notes: { tools }, broken: { dies: evil('Oops') } });
  await world.script([
    find(evil('odd')),
    ({ found }) => call(found[0], { a: evil('x') }),
    { thought: evil('Hm'), blocks: [`\`\`\`js\nlet a\n\`\`\`\n${evil('Answer')}`] },
  ]);
  const screen = await chat(world, ALLOW, { env: { NO_COLOR: '1' } });
  await screen.enter('Go');
  await screen.shows(/Answer[\s\S]*Ask anything/);
  for (const line of ['/tools', '/search odd', '/mcp', '/result', '/cost']) await screen.enter(line);
  await screen.shows(/Result[\s\S]*cache hits/);
  expect(['\u001B]', '\u0007', '\u009B', '\u001B[2J'].filter((sequence) => screen.raw.includes(sequence))).toEqual([]);
  expect(screen.raw.split('\u001B').filter((sequence) => /^\[[\d;]*m/.test(sequence))).toEqual([]);
});

test('without a key it is an explorer, and a large catalog is browsed by server', async ({ world }) => {
  world.servers({ notes: notes(), plant: { tools: many(5000) } });
  const screen = await chat(world, [], { env: { ANTHROPIC_API_KEY: undefined } });
  await screen.shows(/ANTHROPIC_API_KEY[\s\S]*2\/2 servers/);
  await screen.enter('removing notes');
  await screen.shows(/\d\.\d\d {2}mcp__notes__remove_note {2}matched: removing, notes/);
  await screen.enter('/call add_note {"text": "by hand"}');
  await screen.shows(/ran add_note/);
  await screen.enter('/tools');
  await screen.shows(/› notes {2}2 tools.*\n {2}plant {2}5,000 tools/);
  await screen.press('sensor_4999');
  await screen.shows(/› plant\/sensor_4999 +deferred/);
  await screen.press(KEYS.tab);
  await screen.shows(/sensor_4999 +pinned[\s\S]*1 loaded \/ 5,001 deferred/);
  await screen.press(KEYS.escape);
  await screen.enter('/context');
  await screen.shows(/plant +1 +\d+ +5k +\d+k/);
  expect(screen.tallestFrame).toBeLessThan(24);
});

test('the slash commands change the session, and say what is wrong', async ({ world }) => {
  world.servers({ notes: notes({ prompts: [{ name: 'review', arguments: [{ name: 'topic', required: true }] }] }) });
  const requests = await world.script();
  const screen = await chat(world, [], { columns: 120 });
  await screen.shows(/1\/1 servers/);
  for (const [line, answer] of [
    ['/load add*', /Loaded mcp__notes__add_note/],
    ['/tool add_note', /loaded · ~\d+ tokens\nAdd a note/],
    ['/unload add_note', /Unloaded/],
    ['/pin nothing', /No tool matches nothing/],
    ['/sttus', /Did you mean \/status\?/],
    ['/model haiku', /model: claude-haiku-5-5/],
    ['/portable', /tool search: on \(portable/],
    ['/notes:review the plan', /Done\.[\s\S]*Ask anything/],
    ['/compact', /Compacted/],
    ['/mcp disable notes', /notes +disabled/],
    ['/mcp enable notes', /notes +connected/],
    ['/permissions plan', /plan mode/],
    ['/help', /\/resume \[id\]/],
    ['/clear', /new session/],
    ['/resume', /Which session\?\n› 1\. just now · review with/],
  ]) {
    await screen.enter(line);
    await screen.shows(answer);
  }
  await screen.press(KEYS.enter, KEYS.shiftTab, KEYS.shiftTab);
  await screen.shows(/compacted here[\s\S]*accept edits/);
  expect(requests.map(promptOf)).toEqual(['review with {"topic":"the plan"}']);
  expect((await world.json(['status'])).toolSearch.delivery).toBe('portable');
});

test("a server's form is filled in field by field", async ({ world }) => {
  const properties = {
    age: { type: 'integer', minimum: 1 },
    colour: { type: 'string', enum: ['red', 'green'] },
    note: { type: 'string' },
  };
  world.servers({
    notes: notes(
      {},
      {
        elicit: { message: 'About you', requestedSchema: { type: 'object', properties, required: ['age', 'colour'] } },
      },
    ),
  });
  const requests = await world.script([add]);
  const screen = await chat(world, [...ALLOW, 'Go']);
  await screen.answer(/notes asks: About you/, KEYS.enter, '0', KEYS.enter);
  await screen.shows(/less than 1/);
  await screen.press('7', KEYS.enter, KEYS.down, KEYS.enter, KEYS.enter);
  await screen.shows(/Done\./);
  expect(JSON.parse(requests[1].results[0].text)).toEqual({ action: 'accept', content: { age: 7, colour: 'green' } });
});

test('/mcp login shows an address in one piece, and takes the answer pasted back', async ({ world }) => {
  await world.remote('notes', notes({ guard: (await serveAuthority(world)).guard }));
  const screen = await chat(world, [], { env: { PATH: '' } });
  await screen.shows(/1 to sign in/);
  await screen.enter('/mcp login notes');
  await screen.shows(/paste the address/);
  const page = await fetch(/^http:\S+$/m.exec(screen.text)[0], { redirect: 'manual' });
  await screen.enter(page.headers.get('location'));
  await screen.shows(/notes +connected[\s\S]*1\/1 servers/);
  expect(screen.text).not.toContain('code=');
});

test("a project's servers start only after a yes, which is remembered", async ({ world }) => {
  world.write('.mcp.json', { mcpServers: { notes: world.entry('notes', notes()) } });
  const screen = new Terminal(world);
  await screen.answer(/starts the server notes[\s\S]*Do you trust/);
  expect(world.recorded('start')).toEqual([]);
  await screen.press(KEYS.enter);
  await screen.shows(/1\/1 servers/);
  expect((await world.json(['status'])).servers).toHaveLength(1);
});
