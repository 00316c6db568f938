import { edges, load, project, states, warnedLines } from '../project.ts';

const file = '.kiro/specs/tides/tasks.md';

test('ticks a parent with its last required child', async () => {
  const files = project({
    [file]: '- [ ] 7. Feed\n- [ ] 7.1 Fetch\n  - _Requisitos: 1.2_\n- [ ]* 7.2 Fuzz\n- [ ] 7.3 Parse\n',
    '.kiro/specs/tides/requirements.md': '### Requirement 1\n\n1. It SHALL start\n2. It SHALL retry\n',
  });
  const read = await files.load();
  expect(states(read)).toEqual({ 7.1: 'open', 7.2: 'excluded', 7.3: 'open' });
  expect(read.stories[0].checklist).toEqual(['It SHALL retry']);
  await files.mark('7.3');
  expect(files.text()).toContain('[ ] 7. Feed');
  await files.mark('7.1');
  expect(files.text()).toMatch(/\[x\] 7\. Feed[^]*\[ \]\* 7\.2/);
});

test('keeps parallel markers and stated dependencies', async () => {
  const text = '- [ ] 1. a\n- [ ] 2. b (P)\n- [ ] 3. c (P)\n- [ ] 4. d\n- [ ] 5. e\n  - _Depends:_ 1, 9\n';
  const read = await load({ [file]: text });
  expect(edges(read)).toEqual({ 1: [], 2: ['1'], 3: ['1'], 4: ['2', '3'], 5: ['1'] });
  expect(warnedLines(read)).toEqual([5]);
});

test.each(['{"waves": [{"id": 0, "tasks": ["1", "2"]}, {"wave": 1, "tasks": ["3"]}]}', '[[1, 2], [3]]'])(
  'follows the waves in %s',
  async (graph) => {
    const text = `- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n- [ ] 4. Checkpoint\n## Task Dependency Graph\n~~~\n[1] -> [3]\n~~~\n~~~json\n${graph}\n~~~\n`;
    expect(edges(await load({ [file]: text }))).toEqual({ 1: [], 2: [], 3: ['1', '2'], 4: ['3'] });
  },
);
