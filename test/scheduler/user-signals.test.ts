import fc from 'fast-check';
import { isOver } from '../../src/scheduler/decide-next.ts';
import { finalView } from '../../src/scheduler/run-view.ts';
import { TestRun } from './test-run.ts';

const CUT_OFF = { type: 'ended', outcome: { kind: 'cut-off', reason: 'Cancelled' } };

function submit(play: TestRun, story: string) {
  return play.want(story, { kind: 'landing', submission: { story, work: { base: 'base', commit: story } } });
}

function cancelled(play: TestRun) {
  return play.run.effects.flatMap((effect) => (effect.type === 'cancel' ? [effect.owner] : []));
}

/** Plays the merges, each in the steps between which a signal can arrive. */
function* merges(play: TestRun, branch: string[]) {
  for (let index = 0; ; index++) {
    const start = () =>
      play.run.effects.flatMap((effect) =>
        effect.type === 'start' && effect.workflow === 'merge' ? [effect.input] : [],
      )[index];
    while (!start()) yield;
    const { owner, batch } = start()!;
    const landing = { tip: owner, stories: batch.map(({ story }) => ({ id: story, commit: story })) };
    yield;
    if (play.granted(play.want(owner, { kind: 'move', landing }))?.cleared) {
      yield;
      branch.push(...batch.map(({ story }) => story));
      yield;
      play.report(owner, { type: 'landed', landing });
    }
    yield;
    play.report(owner, { type: 'ended', outcome: { kind: 'done' } });
  }
}

test('at any point of a merge, a skip either keeps the story off the branch or is refused, and the rest land', () => {
  const all = ['S1', 'S2', 'S3'];
  const move = fc.tuple(
    fc.constantFrom('submit', 'skip', 'merge', 'merge', 'merge'),
    fc.constantFrom(...all),
  );
  fc.assert(
    fc.property(fc.array(move, { maxLength: 20, size: 'max' }), (moves) => {
      const play = new TestRun({ stories: 3 });
      const branch: string[] = [];
      const merge = merges(play, branch);
      const unsubmitted = new Set(all);
      for (const [what, story] of moves) {
        if (what === 'merge') merge.next();
        else if (what === 'skip') play.signal('skip', { story });
        else if (unsubmitted.delete(story)) submit(play, story);
      }
      for (const story of unsubmitted) submit(play, story);
      for (let step = 0; step < 30; step++) merge.next();

      const skipped = play.run.decisions.map(({ story }) => story);
      expect(branch.sort()).toEqual(all.filter((id) => !skipped.includes(id)));
    }),
    { seed: 3, numRuns: 400 },
  );
});

test('a skip withdraws the ask and blocks the dependants, and a retry undoes that', () => {
  const play = new TestRun({ stories: 3, dependsOn: { S2: ['S1'], S3: ['S2'] } });
  play.ask('S1');
  play.signal('skip', { story: 'S1', text: 'Next week' });
  expect(play.run.asks).toEqual([]);
  play.report('S1', CUT_OFF);
  expect(play.row('S1')).toMatchObject({ state: 'skipped', reason: 'Skipped on request: Next week' });
  expect(play.row('S3')).toMatchObject({ state: 'blocked', reason: 'Needs S1, which is skipped' });

  play.signal('retry', { story: 'S3' });
  expect(play.lastNotice()).toContain('S3 is blocked');
  play.signal('retry', { story: 'S1', text: 'Today after all' });
  expect(play.row('S3').state).toBe('waiting');
  expect(play.granted(play.wantTurn('S1'))?.guidance).toEqual(['Today after all']);
});

test('advice reaches the next call once, and advice that no call got is reported', () => {
  const play = new TestRun({ stories: 1 });
  play.signal('guide', { story: 'S1', text: 'Use tabs' });
  const first = play.wantTurn('S1');
  play.signal('guide', { story: 'S1', text: 'Use spaces' });
  expect(play.granted(first)?.guidance).toEqual(['Use tabs']);
  expect(finalView(play.run).notices).toMatchObject([
    { kind: 'warning', text: expect.stringContaining('Use spaces') },
  ]);
});

test('a pause starts no call and no merge, and the run does not end in it', () => {
  const play = new TestRun({ stories: 2 });
  play.signal('pause');
  const turn = play.wantTurn('S1');
  submit(play, 'S2');
  const isMerging = () => play.run.children.some(({ kind }) => kind === 'merge');
  expect([play.granted(turn), isMerging(), isOver(play.run)]).toEqual([undefined, false, false]);
  play.signal('resume');
  expect(play.granted(turn)).toBeDefined();
  expect(isMerging()).toBe(true);
});

test('a stop starts no call, also in a pause, but lands what is finished', () => {
  const play = new TestRun({ stories: 2 });
  play.signal('pause');
  const turn = play.wantTurn('S1');
  play.signal('stop');
  submit(play, 'S2');
  expect(play.replies()).toMatchObject([{ type: 'halt', id: turn }]);
  expect(play.run.children).toContainEqual(expect.objectContaining({ kind: 'merge', batch: ['S2'] }));
  expect(cancelled(play)).toEqual([]);
});

test('stopping now cancels every story but one that is landing', () => {
  const play = new TestRun({ stories: 2 });
  submit(play, 'S2');
  play.want('merge-1', { kind: 'move', landing: { tip: 'S2', stories: [{ id: 'S2', commit: 'S2' }] } });
  play.signal('stop', { now: true });
  expect(cancelled(play).filter((owner) => owner.startsWith('story'))).toEqual(['story-S1']);
  play.report('S1', CUT_OFF);
  expect(finalView(play.run)).toMatchObject({ phase: 'stopped', exitCode: 3 });
});
