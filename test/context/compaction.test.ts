import { expect, test } from 'vitest';
import { renderTranscript } from '../../src/context/compaction.ts';

test('the transcript keeps the name of a found tool apart from the text of its result', () => {
  const content = [{ type: 'text', text: 'Not searched: slack.' }];
  const live = [{ type: 'result', tool: 'ToolSearch', loaded: [{ name: 'mcp__notes__add' }], content }];
  expect(renderTranscript({ live })).toBe('Result from ToolSearch: mcp__notes__add\nNot searched: slack.');
});
