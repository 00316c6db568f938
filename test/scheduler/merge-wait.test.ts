import { nextDeadline } from '../../src/scheduler/decide-next.ts';
import { TestRun } from './test-run.ts';

const CHECKS_MS = 60_000;

/** S1's checks have just ended. Each other story began its own that many milliseconds after S1. */
function afterFirstChecks(...delays: number[]) {
  const play = new TestRun({ stories: delays.length + 1 });
  play.run.patches = ['merge-wait'];
  for (const [index, delay] of [0, ...delays].entries()) {
    play.wait(delay - play.run.now);
    play.report(`S${index + 1}`, { type: 'step', step: 'checking' });
  }
  play.wait(CHECKS_MS - play.run.now);
  return play;
}

const submit = (play: TestRun, story: string, base = 'an earlier tip') =>
  play.want(story, { kind: 'landing', submission: { story, work: { base, commit: story } } });
const batches = ({ run }: TestRun) =>
  run.children.flatMap((child) => (child.kind === 'merge' ? [child.batch] : []));

test('the merge waits for stories that are close behind, and starts when the last of them arrives', () => {
  const play = afterFirstChecks(2000, 5000, 50_000);
  submit(play, 'S1');
  play.wait(2000);
  submit(play, 'S2');
  expect(batches(play)).toEqual([]);
  play.wait(3000);
  submit(play, 'S3');
  expect(batches(play)).toEqual([['S1', 'S2', 'S3']]);
});

test('it waits for at most half a run of the checks', () => {
  const play = afterFirstChecks(2000);
  submit(play, 'S1');
  expect(nextDeadline(play.run)?.at).toBe(play.run.now + CHECKS_MS / 2);
  play.wait(CHECKS_MS / 2 - 1);
  expect(batches(play)).toEqual([]);
  play.wait(1);
  expect(batches(play)).toEqual([['S1']]);
  expect(nextDeadline(play.run)).toBeUndefined();
});

test('it stops waiting for a story that goes back to its agent', () => {
  const play = afterFirstChecks(2000);
  submit(play, 'S1');
  play.wantTurn('S2');
  expect(batches(play)).toEqual([['S1']]);
});

test('a lone candidate that was proven on the tip lands at once', () => {
  const play = afterFirstChecks(2000);
  submit(play, 'S1', play.run.tips['.']);
  expect(batches(play)).toEqual([['S1']]);
});
