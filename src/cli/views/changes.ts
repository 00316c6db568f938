import { shortCommit } from '../../client/report/format-values.ts';
import { describePause } from '../../client/report/summaries.ts';
import type { FailedAttempt } from '../../client/logs/failed-attempts.ts';
import { pullRequestHeadline } from '../../domain/pull-requests.ts';
import { type Decision, type RunView, type StoryView, WITHDRAWN } from '../../domain/run-view.ts';
import { oneLine } from '../../domain/text.ts';
import { added } from '../../domain/run-view-helpers.ts';
import { stepOf } from './status.ts';

/** One line for each thing that happened between two views, for a log. Asks are shown apart. */
export function changeLines(before: RunView, after: RunView): string[] {
  const earlier = new Map(before.stories.map((story) => [story.id, story]));
  const moved = after.stories.filter((story) => {
    const was = earlier.get(story.id);
    // A story that was settled before the run began is no news.
    if (!was) return story.selected && story.state !== 'waiting';
    return stepOf(story) !== 'waiting' && describeStory(was) !== describeStory(story);
  });
  const settledWaves = added(before.waves, after.waves).filter(
    ({ name, state }) =>
      (state === 'passed' || state === 'failed') && before.waves.some((w) => w.name === name),
  );
  return [
    ...added(before.decisions, after.decisions).map(describeDecision),
    ...moved.map((story) =>
      earlier.get(story.id)?.revising && !story.revising ? describeRevised(story) : describeStory(story),
    ),
    ...settledWaves.map((wave) => describeWave(after, wave)),
    ...added(before.pullRequests ?? [], after.pullRequests ?? [])
      .filter(({ url, reason }) => url ?? reason)
      .map(pullRequestHeadline),
    ...added(before.pauses, after.pauses).map(describePause),
    // A command has been told of its own refusal.
    ...added(before.notices, after.notices).flatMap(({ text, request }) => (request ? [] : text)),
  ].map((line) => oneLine(line, 600));
}

export function failureLine({ story, attempt, why }: FailedAttempt): string {
  return oneLine(`${story} failed attempt ${attempt}: ${why}`, 600);
}

function describeStory(story: StoryView): string {
  const { id, state, attempts, waitsFor = 'paths', commit } = story;
  // Other waits come and go too often for a log.
  const reason = waitsFor === 'paths' ? story.reason : undefined;
  if (stepOf(story) === 'planned') return `${id} planned`;
  if (state === 'landed') return `${id} landed${commit ? ` as ${shortCommit(commit)}` : ''}`;
  return `${id} ${stepOf(story)}${attempts > 1 ? `, attempt ${attempts}` : ''}${reason ? `: ${reason}` : ''}`;
}

function describeRevised({ id, reason }: StoryView): string {
  return reason ? `${id} stays as it landed. ${reason}` : `${id} is revised`;
}

/** A story that has not landed may be the fix for a wave check that is still red. */
function describeWave({ stories }: RunView, { name, state, reason }: RunView['waves'][number]): string {
  const missing = stories
    .filter((story) => story.wave === name && (story.state === 'parked' || story.revisionFailed))
    .map(({ id, revisionFailed }) => (revisionFailed ? `the revision of ${id}` : id));
  if (state === 'passed' && missing.length > 0) return `Wave ${name} ended without ${missing.join(', ')}`;
  return `Wave ${name} ${state}${reason ? `: ${reason}` : ''}`;
}

function describeDecision({ by, verb, ask, story, text }: Decision): string {
  if (verb === 'expired') return `Ask ${ask ?? ''} expired`;
  if (verb === WITHDRAWN) return `Ask ${ask ?? ''} was withdrawn: the machine works again`;
  return `${by}: ${verb} ${ask ?? story ?? ''}${verb === 'refresh' && text ? `(${text})` : ''}`;
}
