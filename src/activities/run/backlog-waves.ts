import { tickStory } from '../../backlog/index.ts';
import type { Selection } from '../../domain/rules.ts';
import { formWaves, selectedIds } from '../../domain/story-graph.ts';
import type { FiledStory } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';
import type { StoryOutline, WaveOutline } from '../../domain/workflow-messages.ts';
import { readProvenTip } from '../../repository/git/move-branch.ts';
import { describeOrder, inferredOrder } from '../../repository/records/inferred-orders.ts';
import { openEntries } from '../../repository/records/ledger.ts';
import { readSkips } from '../../repository/records/skipped-stories.ts';
import type { LandedStories } from '../landed-stories.ts';
import type { RunFiles } from '../run-files.ts';
import { outlineOf } from '../story-outline.ts';

export interface StorySelection {
  waves: WaveOutline[];
  notices: string[];
}

/** The backlog's stories in waves. Those that this run will not work on come in a wave with no name, each with why. */
export async function backlogWaves(
  run: RunFiles,
  history: LandedStories,
  selection: Selection,
): Promise<StorySelection> {
  const { backlog, settings } = run.rules;
  const records = await run.records();
  const order = backlog.order === 'infer' ? await inferredOrder(records, backlog) : [];
  const places = new Map(order?.map((place) => [place.id, place]));

  const written: FiledStory[] = [];
  for (const pinned of backlog.stories) {
    const place = places.get(pinned.id);
    const dependsOn = [...new Set([...pinned.dependsOn, ...(place?.dependsOn ?? [])])];
    written.push(await reopened(run, history, selection, { ...pinned, dependsOn, backlog: backlog.path }));
  }
  // Formed before the trailers are looked at, so that waves have the names that `tidemill backlog` shows.
  const formed = formWaves(written, settings.waveSize);
  const stories = written.map((story) => history.withStatus(story));
  const wasSkipped = await readSkips(records, run.project.branch);
  const skipped = new Set(
    stories.filter((story) => wasSkipped(story) && !selection.stories.includes(story.id)).map(({ id }) => id),
  );
  const selected = selectedIds(stories, formed, selection, skipped);
  const active = new Map(
    stories
      .filter(({ id, status }) => status.state === 'open' && selected.has(id))
      .map((story) => [story.id, story]),
  );
  const openIds = new Set((await openEntries(records)).map(({ id }) => id));

  const waves = formed.flatMap(({ name, stories: ids }): WaveOutline[] => {
    const members = ids.flatMap((id) => active.get(id) ?? []);
    const checkpoint = [settings, ...members].some(({ approve }) => approve.includes('wave'));
    const outlines = members.map((story) => ({
      ...(skipped.has(story.id) ? stillSkipped(story) : heldBack(story, openIds, active)),
      // Inferred paths only steer the schedule. They are no limit on the story.
      paths: story.paths.length > 0 ? story.paths : (places.get(story.id)?.paths ?? []),
    }));
    return members.length > 0 ? [waveOutline(name, outlines, checkpoint)] : [];
  });
  const idle = stories
    .filter(({ id }) => !active.has(id))
    .map((story) => ({ ...outlineOf(story), paths: [], settled: whyIdle(story, history) }));
  // Even one selected story may need another that is open.
  const orderMatters = active.size > 0 && stories.filter(({ status }) => status.state === 'open').length > 1;
  const inferring: WaveOutline[] =
    !order && orderMatters ? [{ name: 'order', purpose: 'order', checkpoint: false, stories: [] }] : [];
  return {
    waves: [waveOutline('', idle), ...inferring, ...waves],
    notices: order?.length && orderMatters ? [describeOrder(order)] : [],
  };
}

export function waveOutline(name: string, stories: StoryOutline[], checkpoint = false): WaveOutline {
  return { name, purpose: 'backlog', checkpoint, stories };
}

/** Opens a story that the user names although it is in progress elsewhere, or whose landing was reverted. */
async function reopened(
  run: RunFiles,
  history: LandedStories,
  selection: Selection,
  story: FiledStory,
): Promise<FiledStory> {
  const { status } = story;
  const open = { ...story, status: { state: 'open' } } as const;
  if (status.state === 'excluded')
    return status.runsIfNamed && selection.stories.includes(story.id) ? open : story;
  const { reverted, accepted } = history.of(story) ?? {};
  if (!reverted) return story;
  // A story that only the user's uncommitted text has is not in the branch's backlog to be open there.
  const isTickOutdated = accepted && !reverted.accepted;
  if (status.state === 'done' && !isTickOutdated && !(await isOpenOnBranch(run, story))) return story;
  await run.saveStories([history.withRevertNote(open)]);
  return open;
}

/** The checkout may still say done, when the revert has not been accepted yet. */
async function isOpenOnBranch(run: RunFiles, story: FiledStory): Promise<boolean> {
  const { git } = await run.repository();
  const tip = await readProvenTip(git);
  if (!tip || !run.rules.ticks) return false;
  const read = (file: string): Promise<Buffer | undefined> => git.commits.readFile(tip, file);
  return (await tickStory({ backlog: run.rules.backlog, story, done: true, read })).size > 0;
}

/** A story that an open ledger entry holds back waits for the story that closes it, if this run has one. */
function heldBack(
  story: FiledStory,
  openEntries: Set<string>,
  active: Map<string, FiledStory>,
): StoryOutline {
  const outline = outlineOf(story);
  for (const entry of story.heldBy.filter((id) => openEntries.has(id) && !story.closes.includes(id))) {
    const closer = [...active.values()].find(({ closes }) => closes.includes(entry));
    if (!closer)
      return {
        ...outline,
        settled: {
          state: 'blocked',
          reason: `Held back by ledger entry ${entry}: \`tidemill sweep\` or \`tidemill ledger --close ${entry}\` closes it, and the next run takes the story up`,
        },
      };
    outline.dependsOn = [...outline.dependsOn, closer.id];
  }
  return outline;
}

/** It keeps its place in its wave, so that `retry` can take it up while the run is live. */
function stillSkipped(story: FiledStory): StoryOutline {
  const reason = `Skipped in an earlier run. \`tidemill retry ${story.id}\` takes it up again`;
  return { ...outlineOf(story), settled: { state: 'skipped', reason } };
}

function whyIdle(story: FiledStory, history: LandedStories): StoryOutline['settled'] {
  const { status } = story;
  if (status.state === 'excluded') return { state: 'excluded', reason: oneLine(status.reason) };
  if (status.state === 'open') return { state: 'excluded', reason: 'Not selected for this run' };
  if (!history.holds(story)) return { state: 'landed', reason: 'Done in the backlog' };
  return { state: 'landed', reason: 'Landed in an earlier run', commit: history.of(story)?.commit };
}
