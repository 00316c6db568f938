import { endAmendment, followBase } from '../../src/scheduler/amendments.ts';
import { decideNext, isOver } from '../../src/scheduler/decide-next.ts';
import { childOfStory } from '../../src/scheduler/stories.ts';
import { TestRun } from './test-run.ts';

const outline = (id: string, dependsOn: string[] = []) => ({
  id,
  dependsOn,
  priority: 3,
  paths: [],
  repository: '.',
});
const amendmentsOf = (play: TestRun) =>
  play.run.effects.flatMap((effect) => (effect.type === 'amend' ? [effect] : []));
const hasMerge = (play: TestRun) => play.run.children.some(({ kind }) => kind === 'merge');

function repin(play: TestRun, waves: Record<string, ReturnType<typeof outline>[]> = {}, tips = {}) {
  endAmendment(play.run, {
    kind: 'repinned',
    rules: 'new',
    policy: play.run.policy,
    tips,
    waves: Object.entries(waves).map(([name, stories]) => ({
      name,
      purpose: 'backlog',
      checkpoint: false,
      stories,
    })),
    selected: Object.values(waves).flatMap((stories) => stories.map(({ id }) => id)),
    retried: [],
    withdrawn: [],
    unparked: [],
    notices: [],
  });
  decideNext(play.run);
}

test('no story starts while its text may be changing, and the run does not end', () => {
  const play = new TestRun({ stories: 2, concurrency: 1 });
  play.signal('refresh');
  expect(amendmentsOf(play)).toMatchObject([{ begun: ['S1'] }]);
  play.report('S1', { type: 'ended', outcome: { kind: 'halted', reason: 'Stuck' } });
  play.report('wave-1', { type: 'ended', outcome: { kind: 'done' } });
  expect([childOfStory(play.run, 'S2'), isOver(play.run)]).toEqual([undefined, false]);
  repin(play);
  expect(play.run.effects).toContainEqual(
    expect.objectContaining({ input: expect.objectContaining({ story: 'S2', rules: 'new' }) }),
  );
});

test('a story that comes to need one behind its checkpoint moves to that wave', () => {
  const play = new TestRun({ stories: 3, dependsOn: { S2: ['S1'], S3: ['S2'] }, checkpoints: true });
  play.signal('refresh');
  repin(play, { 1: [outline('S2', ['S9'])], 2: [outline('S9')] });
  expect(['S1', 'S2', 'S3', 'S9'].map((id) => play.row(id).wave)).toEqual(['1', '2', '2', '2']);
});

test('the branch is rebuilt between two merges, on the latest base only', () => {
  const play = new TestRun({ stories: 2, watch: true });
  const submit = (story: string) => play.want(story, { kind: 'landing', submission: { story, work: {} } });
  submit('S1');
  for (const commit of ['older', 'newer']) followBase(play.run, '.', commit);
  submit('S2');
  expect(amendmentsOf(play)).toEqual([]);

  const landing = { tip: 'one', stories: [{ id: 'S1', commit: 'one' }] };
  play.report('merge-1', { type: 'landed', landing }, { type: 'ended', outcome: { kind: 'done' } });
  expect(amendmentsOf(play)).toMatchObject([{ amendment: { commit: 'newer' } }]);
  expect(hasMerge(play)).toBe(false);
  repin(play, {}, { '.': 'rebuilt' });
  expect(play.run.effects.at(-1)).toMatchObject({ workflow: 'merge', input: { tip: 'rebuilt' } });
});

test('a run that is ending refuses new stories, and still puts a revision on record', () => {
  const play = new TestRun({ stories: 1 });
  play.signal('stop');
  play.signal('refresh');
  expect(play.lastNotice()).toBe('Ignored refresh: the run is ending');
  play.signal('revise', { story: 'S0', text: 'Sort it' });
  expect(amendmentsOf(play)).toMatchObject([{ amendment: { kind: 'revise' } }]);

  const story = { ...outline('S0'), settled: { state: 'landed', reason: '' } as const, revisions: ['r1'] };
  endAmendment(play.run, { kind: 'revised', story });
  decideNext(play.run);
  expect(play.row('S0')).toMatchObject({ state: 'landed', revisions: { hasFailed: true } });
  expect(play.run.effects.map(({ type }) => type)).not.toContain('drop-revision');
});
