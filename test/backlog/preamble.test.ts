import { FIXTURES } from './fixtures.ts';
import { load, project } from './project.ts';

const STORY = '## S1 — Feed\n';
const preambleOf = async (text, file = 'BACKLOG.md') => (await load({ [file]: text })).preamble;

test.each(FIXTURES.filter(({ file }) => file.endsWith('.md')))(
  '$format keeps the text above its stories, which changes none of them',
  async ({ file, text }) => {
    const plain = await load({ [file]: text });
    const made = project({ [file]: `Never add a walrus.\n\n${text}` });
    const read = await made.load();
    const essence = ({ stories }) => stories.map(({ id, hash, status }) => [id, hash, status]);
    expect([plain.preamble, read.preamble]).toEqual([undefined, 'Never add a walrus.']);
    expect(essence(read)).toEqual(essence(plain));
    await made.mark(read.stories.find(({ status }) => status.state === 'open').id);
    expect((await made.load()).preamble).toBe(read.preamble);
  },
);

test.each([
  ['# Zoo\n\n---\n\n## Phase 1\n\n#', undefined],
  ['Zoo\n===\n\n', undefined],
  ['---\nowner: ada\n---\n# Zoo\n\n<!-- Not\nthis -->\n', undefined],
  [
    '# Zoo\r\n\r\n## Rules\r\n\r\n- [ ] Be kind\r\n\r\n## Work\r\n\r\n#',
    '# Zoo\n\n## Rules\n\n- [ ] Be kind',
  ],
  ['Write:\n\n```\n<!-- kept -->\n```\n<!-- gone -->\n', 'Write:\n\n```\n<!-- kept -->\n```'],
  ['Be kind.\n\n| ID | Title | Status |\n| - | - | - |\n| S1 | Feed | todo |\n\n', 'Be kind.'],
  ['| Unit | Use |\n| - | - |\n| m | heights |\n\n', '| Unit | Use |\n| - | - |\n| m | heights |'],
])('leaves out what is no instruction: %j', async (above, expected) => {
  expect(await preambleOf(`${above}${STORY}`)).toBe(expected);
});

test("the head of a table of stories is not the owner's text", async () => {
  expect(
    await preambleOf('# Zoo\n\n| ID | Title | Status |\n| - | - | - |\n| S1 | Feed | todo |\n'),
  ).toBeUndefined();
});

test('JSON has it in the fields beside the stories', async () => {
  const prd = { description: 'A zoo', rules: ['Be kind'], userStories: [{ id: 'S1', passes: false }] };
  expect(await preambleOf(JSON.stringify(prd), 'prd.json')).toBe('A zoo\n\n**Rules:**\n- Be kind');
  const tagged = (description) =>
    JSON.stringify({ master: { tasks: [{ id: 1 }], metadata: { description } } });
  expect(await preambleOf(tagged('Be kind'), 'tasks/tasks.json')).toBe('Be kind');
  expect(await preambleOf(tagged('Tasks for master context'), 'tasks/tasks.json')).toBeUndefined();
});

test('a text past the limit is cut, with a warning at that line', async () => {
  const { preamble, warnings } = await load({
    'BACKLOG.md': `${`${'a'.repeat(99)}\n`.repeat(300)}\n${STORY}`,
  });
  expect(preamble).toHaveLength(20_000);
  expect(warnings).toEqual([{ line: 201, message: expect.stringContaining('first 20,000 characters') }]);
});
