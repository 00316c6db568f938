import { Results } from '../../src/mcp/results.ts';

const textsOf = ({ content }) => content.map(({ text }) => text);

test.each([
  ['lines', 'one line\nand another\n'.repeat(9)],
  ['one long line', 'x'.repeat(100)],
  ['characters of two code units', `a${'🦓'.repeat(50)}`],
])('the pages of %s add up to the whole', async (_, whole) => {
  const results = new Results({ waitMs: 60_000, pageLength: 30 });
  const [first, note] = textsOf(await results.first(Promise.resolve(whole)));
  const last = Number(/Page 1 of (\d+)\. `more` with {"result":1,"page":2}/.exec(note)![1]);
  const pages = [first];
  for (let page = 2; page <= last; page++) pages.push(textsOf(await results.more(1, page))[0]);
  expect(pages.join('')).toBe(whole);
  expect(pages.filter((page) => page.length > 30 || !page.isWellFormed())).toEqual([]);
  expect(await results.more(1, last + 1)).toMatchObject({ isError: true });
});

test('a call that takes too long goes on, and `more` gives how it ended', async () => {
  const results = new Results({ waitMs: 1, pageLength: 100 });
  let fail;
  const early = await results.first(new Promise((_, reject) => (fail = reject)));
  expect(textsOf(early)).toEqual([expect.stringContaining('`more` with {"result":1,"page":1}')]);
  fail(new Error('The check \u001b[31mfailed'));
  expect(await results.more(1, 1)).toMatchObject({ isError: true, content: [{ text: 'The check failed' }] });
  expect(textsOf(await results.more(2, 1))).toEqual([expect.stringContaining('There is no result 2')]);
});
