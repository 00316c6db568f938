import { Refusal } from '../../domain/refusal.ts';
import { isNarrowed } from '../../domain/rules.ts';
import { allDependants } from '../../domain/story-graph.ts';
import { isPartOf } from '../../domain/split-stories.ts';
import { oneLine } from '../../domain/text.ts';
import { REVISIONS_WAVE, type StoryOutline, type WaveOutline } from '../../domain/workflow-messages.ts';
import {
  backlogOfGoal,
  BASELINE_BACKLOG,
  FIX_BACKLOG,
  SWEEP_BACKLOG,
} from '../../repository/records/generated-backlogs.ts';
import { ledger } from '../../repository/records/ledger.ts';
import { pendingStories } from '../../repository/records/pending-stories.ts';
import { LandedStories } from '../landed-stories.ts';
import type { RunFiles } from '../run-files.ts';
import { outlineOf } from '../story-outline.ts';
import { fileRevision, pendingRevisions } from '../story/revisions.ts';
import { backlogWaves, type StorySelection, waveOutline } from './backlog-waves.ts';
import { placeholderStory, takeUpPending, unreviewedIn } from './earlier-runs.ts';

/** The run's waves, with every story of its input and what earlier runs left open. */
export async function selectStories(run: RunFiles, tips: Record<string, string>): Promise<StorySelection> {
  const { waves, notices } = await selectForTask(run, tips);
  return { waves: waves.map((wave) => blockUnproven(wave, tips)), notices };
}

async function selectForTask(run: RunFiles, tips: Record<string, string>): Promise<StorySelection> {
  const { task, settings } = run.rules;
  const history = await LandedStories.read(run, tips);
  if (task.kind === 'revert') return selectForRevert(run, history, task.story);
  if (task.kind === 'revise') {
    const revised = await fileRevision(run, history, task.story, task.revision);
    return { waves: [waveOutline(REVISIONS_WAVE, [revised])], notices: [] };
  }

  const checkpoint = settings.approve.includes('wave');
  const repairs = (await run.addedStories())
    .filter(({ backlog }) => backlog === BASELINE_BACKLOG)
    .map(outlineOf);
  const afterRepairs = (wave: WaveOutline): WaveOutline => ({
    ...wave,
    stories: wave.stories.map((outline) => {
      const first = repairs.filter(
        ({ id, repository }) => repository === outline.repository && id !== outline.id && !outline.settled,
      );
      return { ...outline, dependsOn: [...outline.dependsOn, ...first.map(({ id }) => id)] };
    }),
  });

  if (task.kind !== 'backlog') {
    const backlog = task.kind === 'goal' ? backlogOfGoal(task) : SWEEP_BACKLOG;
    const left = await takeUpPending(run, history, [backlog, FIX_BACKLOG]);
    const wave = { name: task.kind, purpose: task.kind, checkpoint, stories: [...repairs, ...left] };
    return { waves: [afterRepairs(wave)], notices: [] };
  }

  const isWhole = !isNarrowed(task.selection);
  const revisions = (task.plan === 'only' ? [] : await pendingRevisions(run, history)).filter(
    ({ id }) => isWhole || task.selection.stories.includes(id),
  );
  const fixes = await takeUpPending(run, history, [FIX_BACKLOG]);
  const left = (isWhole ? [...(await unreviewedIn(run, history)), ...fixes] : []).filter(
    ({ id }) => !revisions.some((revised) => revised.id === id),
  );
  const opening = [
    waveOutline('baseline', repairs),
    waveOutline(REVISIONS_WAVE, revisions),
    waveOutline('earlier', left, checkpoint),
  ];
  // A narrowed run leaves an open finding alone, and does not succeed while there is one.
  const reason = 'A blocking finding is open. A run with no selection fixes it';
  const blocked = fixes.map((outline): StoryOutline => ({
    ...outline,
    settled: { state: 'blocked', reason },
  }));
  if (!isWhole) opening.push(waveOutline('', blocked));
  const main = await backlogWaves(run, history, task.selection);
  const taken = new Set([...left, ...revisions].map(({ id }) => id));
  const rest = main.waves.map((wave) => ({
    ...wave,
    stories: wave.stories.filter(({ id }) => !taken.has(id)),
  }));
  return {
    waves: [...opening.filter((wave) => wave.stories.length > 0), ...rest].map(afterRepairs),
    notices: [...main.notices, ...(await unknownEntries(run))],
  };
}

/** A mistyped id would otherwise hold nothing back and close nothing, unnoticed. */
async function unknownEntries(run: RunFiles): Promise<string[]> {
  const named = run.rules.backlog.stories
    .filter(({ status }) => status.state === 'open')
    .flatMap(({ id, closes, heldBy }) => [...closes, ...heldBy].map((entry) => ({ id, entry })));
  if (named.length === 0) return [];
  const known = new Set((await ledger.read(await run.records())).map(({ id }) => id));
  const unknown = named.filter(({ entry }) => !known.has(entry)).map(({ id, entry }) => `${entry} (${id})`);
  if (unknown.length === 0) return [];
  return [
    `${oneLine(unknown.join(', '), 400)}: not in the ledger, so ignored. \`tidemill ledger\` lists the ids.`,
  ];
}

/** A repository has no tip if its base could not be proven. That blocks its own stories, and no others. */
function blockUnproven(wave: WaveOutline, tips: Record<string, string>): WaveOutline {
  const stories = wave.stories.map(({ unreviewed, ...outline }) => {
    if (outline.repository in tips) return { ...outline, unreviewed };
    const reason = `The repository ${outline.repository} has no proven base`;
    return { ...outline, settled: outline.settled ?? { state: 'blocked' as const, reason } };
  });
  return { ...wave, stories };
}

async function selectForRevert(run: RunFiles, history: LandedStories, id: string): Promise<StorySelection> {
  const landed = history.unreverted().findLast((story) => story.id === id);
  if (!landed)
    throw new Refusal({
      cause: `No story ${id} has landed on ${run.project.branch}.`,
      remedy: '`tidemill status` shows what has.',
    });
  // Stories that a goal made are in no backlog of the checkout.
  const made = await pendingStories(await run.records(), run.project.branch);
  const stories = [...made.filter(({ backlog }) => backlog === landed.backlog), ...run.rules.backlog.stories];
  const story = {
    ...placeholderStory(landed),
    ...stories.find((other) => other.id === id),
    backlog: landed.backlog,
    hash: landed.hash,
  };
  const parts = history.unreverted().filter((part) => isPartOf(part, landed));
  // Newest first and one after another, since each may build on those that landed before it.
  const reverts = [story, ...parts.toReversed().map(placeholderStory)];
  await run.saveStories(reverts);
  const outlines = reverts.map((each, index): StoryOutline => {
    const newer = reverts[index - 1];
    return { ...outlineOf(each), dependsOn: newer ? [newer.id] : [], occasion: 'revert' };
  });

  const dependants = allDependants(stories, id);
  return {
    waves: [waveOutline('revert', outlines)],
    notices: [
      dependants.length > 0 && `These depend on ${id}, and stay as they are: ${dependants.join(', ')}.`,
      parts.length > 0 &&
        `${id} was delivered in parts, which are reverted too: ${parts.map((part) => part.id).join(', ')}.`,
    ].filter((notice) => notice !== false),
  };
}
