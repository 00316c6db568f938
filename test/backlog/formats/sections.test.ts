import { edges, load, project, states, warnedLines } from '../project.ts';

test('OpenSpec hands on the proposal, the scenarios and the open decisions', async () => {
  const at = (name) => `openspec/changes/tides/${name}`;
  const read = await load({
    [at('tasks.md')]:
      '## 1. Feed\n- [~] 1.1 Fetch\n## 2. Chart\n- [ ] 2.1 Draw\n- [-] 2.2 Shade\n## Docs\n- [] Explain\n',
    [at('proposal.md')]: 'Why',
    [at('specs/chart/spec.md')]:
      '### Requirement: Curve\n#### Scenario: Neap\n- **WHEN** calm\n- **THEN** flat\n',
    [at('decisions.md')]:
      '| Question | Class | Answer |\n|---|---|---|\n| Datum? | needs_human | |\n| Units? | needs_human | metres |\n| Font? | assumed | |\n',
  });
  expect(states(read)).toEqual({ 1: 'excluded', 2: 'open', docs: 'open' });
  expect(edges(read)).toEqual({ 1: [], 2: [], docs: ['2'] });
  expect(warnedLines(read)).toEqual([5]);
  expect(read.stories[1]).toMatchObject({
    checklist: ['Neap: WHEN calm THEN flat'],
    questions: ['Datum?'],
  });
  expect(read.stories[1].context.map((key) => read.documents[key])).toContain('Why');
});

test('Spec Kit runs phases of T tasks, and reports other boxes', async () => {
  const read = await load(
    {
      'specs/001-tides/tasks.md': `- [P] marks parallel tasks
## Phase 1: Setup
- ✅ T001 Start
## Phase 2: Feed
- [ ] T002 Fetch
## Phase 3: Chart
**Independent Test**: a curve shows
- [ ] T004a [US1] Draw (depends on T001..T002)
## Validation
- [ ] Paths are exact
`,
      'specs/001-tides/spec.md': '### User Story 1 - Chart\n\n1. **Given** a feed, **Then** a curve\n',
    },
    { order: 'any' },
  );
  expect(states(read)).toEqual({ 1: 'done', 2: 'open', 3: 'open' });
  expect(warnedLines(read)).toEqual([10]);
  expect(read.stories[2]).toMatchObject({ dependsOn: ['1', '2'], checklist: ['Given a feed, Then a curve'] });
  expect(read.stories[2].criteria).toContainEqual({ text: 'a curve shows' });
});

test('Spec Kit runs a phase of failing tests together with the phase that makes them pass', async () => {
  const files = project({
    'specs/001-tides/tasks.md':
      '## Phase 3.2: Tests First (TDD)\n- [ ] T001 Test\n## Phase 3.3: Core\n- [ ] T002 Code\n## Phase 3.4: Polish\n- [ ] T003 Tidy\n',
  });
  expect((await files.load()).stories).toMatchObject([
    { id: '3.3', lines: [1, 4], criteria: [{ text: 'T001 Test' }, { text: 'T002 Code' }] },
    { id: '3.4', dependsOn: ['3.3'] },
  ]);
  await files.mark('3.3');
  expect(files.text().match(/\[X\] T\d+/g)).toEqual(['[X] T001', '[X] T002']);
});
