import { load, warnedLines } from '../project.ts';

const titles = ({ stories }) => stories.map(({ title, status }) => `${title}: ${status.state}`);

test('heeds headings, and loses no open box', async () => {
  const read = await load({
    'BACKLOG.md': `## M1: Launch
<details>
      - [ ] Indented
</details>

- [x] Rigged
\t- [ ] but for the jib
- [link](url)
> - [ ] Quoted
#### [ ] Heading
- [ ] its step
## Icebox
- [ ] Fly
`,
  });
  expect(titles(read)).toEqual(['Indented: open', 'Rigged: done', 'Heading: open', 'Fly: excluded']);
  expect(warnedLines(read)).toEqual([7, 9]);
});

test('reports the boxes that a badly nested fence hides', async () => {
  const read = await load({
    'TODO.md': '- [ ] Moor\n\n```md\n```sh\nls\n```\n```\n- [ ] Sail\n```sh\nls\n```\n',
  });
  expect(warnedLines(read)).toEqual([8]);
});

test('keeps ids when other items are ticked, added or moved', async () => {
  const before = await load({ 'TODO.md': '# A\n- [ ] Moor\n- [ ] Test\n# B\n- [ ] Test\n' });
  const after = await load({ 'TODO.md': '# B\n- [ ] New\n- [x] Test\n# A\n- [ ] Test\n- [ ] Moor\n' });
  expect(after.stories.slice(1).map(({ id }) => id)).toEqual(before.stories.map(({ id }) => id).reverse());
});

test("keeps ids when a heading's tally changes", async () => {
  const idUnder = async (heading) => (await load({ 'TODO.md': `## ${heading}\n- [ ] Moor\n` })).stories[0].id;
  expect(await idUnder('Launch (1/5)')).toBe(await idUnder('Launch (2/5)'));
});

test('knows underlined headings, and a legend without one', async () => {
  const read = await load({
    'TODO.md': '- [ ] Not started\n\nSoon\n---\n- [ ] Moor\n\nIcebox\n------\n- [ ] Fly\n',
  });
  expect(titles(read)).toEqual(['Not started: excluded', 'Moor: open', 'Fly: excluded']);
});
