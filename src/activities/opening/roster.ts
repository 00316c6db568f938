import type { StorySeed, WaveSeed } from '../../domain/protocol.ts';
import { Refusal } from '../../domain/refusal.ts';
import { type FiledStory, newStory, type Story } from '../../domain/story.ts';
import { dropPending, pendingStories } from '../../records/pending.ts';
import { reviewed, storyKey } from '../../records/reviewed.ts';
import { FIX_BACKLOG } from '../fixes.ts';
import { backlogOfGoal } from '../goals.ts';
import { SWEEP_BACKLOG } from '../proposals.ts';
import type { RunFiles } from '../workspace.ts';
import { backlogWaves } from './backlog-waves.ts';
import { BASELINE_BACKLOG } from './baseline.ts';
import { History, type Landed } from './history.ts';

export interface Roster {
  waves: WaveSeed[];
  notices: string[];
}

/** The run's waves, with every story of its input and what earlier runs left open. */
export async function drawRoster(run: RunFiles, tips: Record<string, string>): Promise<Roster> {
  const { task, settings } = run.rules;
  const history = await History.read(run, tips);
  if (task.kind === 'revert') return revertRoster(run, history, task.story);

  const checkpoint = settings.approve.includes('wave');
  const repairs = (await run.addedStories())
    .filter(({ backlog }) => backlog === BASELINE_BACKLOG)
    .map(seedOf);
  const afterRepairs = (wave: WaveSeed): WaveSeed => ({
    ...wave,
    stories: wave.stories.map((seed) => {
      const first = repairs.filter(
        ({ id, repository }) => repository === seed.repository && id !== seed.id && !seed.settled,
      );
      return { ...seed, dependsOn: [...seed.dependsOn, ...first.map(({ id }) => id)] };
    }),
  });

  if (task.kind !== 'backlog') {
    const backlog = task.kind === 'goal' ? backlogOfGoal(run.rules) : SWEEP_BACKLOG;
    const left = await takeUpPending(run, history, [backlog, FIX_BACKLOG]);
    return {
      waves: [
        afterRepairs({ name: task.kind, purpose: task.kind, checkpoint, stories: [...repairs, ...left] }),
      ],
      notices: [],
    };
  }

  const { stories, waves, maxStories } = task.selection;
  const isNarrowed = stories.length + waves.length > 0 || maxStories !== undefined;
  const left = isNarrowed
    ? []
    : [...(await unreviewedIn(run, history)), ...(await takeUpPending(run, history, [FIX_BACKLOG]))];
  const opening = [
    { name: 'baseline', purpose: 'backlog', checkpoint: false, stories: repairs },
    { name: 'earlier', purpose: 'backlog', checkpoint, stories: left },
  ] satisfies WaveSeed[];
  const main = await backlogWaves(run, history, task.selection);
  const taken = new Set(left.map(({ id }) => id));
  const rest = main.waves.map((wave) => ({
    ...wave,
    stories: wave.stories.filter(({ id }) => !taken.has(id)),
  }));
  return {
    waves: [...opening.filter((wave) => wave.stories.length > 0), ...rest].map(afterRepairs),
    notices: main.notices,
  };
}

export function seedOf({ id, dependsOn, priority, paths, repository }: Story): StorySeed {
  return { id, dependsOn, priority, paths, repository };
}

/** Stories that an earlier run made and did not land. */
async function takeUpPending(run: RunFiles, history: History, backlogs: string[]): Promise<StorySeed[]> {
  const records = await run.records();
  const pending = await pendingStories(records, run.project.branch);
  await dropPending(
    records,
    run.project.branch,
    pending.filter((story) => history.of(story)),
  );
  const left = pending.filter(
    (story) =>
      backlogs.includes(story.backlog) && !history.of(story) && story.repository in run.rules.repositories,
  );
  await run.keepStories(left);
  const ids = new Set(left.map(({ id }) => id));
  return left.map((story) => ({ ...seedOf(story), dependsOn: story.dependsOn.filter((id) => ids.has(id)) }));
}

/** Stories on the branch whose run ended before their review. */
async function unreviewedIn(run: RunFiles, history: History): Promise<StorySeed[]> {
  const done = new Set(await reviewed.read(await run.records()));
  const seeds = new Map<string, StorySeed>();
  for (const landed of history.standing()) {
    const isReviewed = run.rules.repositories[landed.repository]?.settings.steps.includes('review');
    if (!isReviewed || landed.accepted || done.has(storyKey(landed))) continue;
    const known = await run.findStory(landed.id);
    // Its id now stands for other work.
    if (known && storyKey(known) !== storyKey(landed)) continue;
    if (!known) await run.keepStories([standIn(landed)]);
    const settled = { state: 'landed', reason: 'Landed in an earlier run', commit: landed.commit } as const;
    seeds.set(landed.id, { ...seedOf(known ?? standIn(landed)), dependsOn: [], settled, unreviewed: true });
  }
  return [...seeds.values()];
}

async function revertRoster(run: RunFiles, history: History, id: string): Promise<Roster> {
  const landed = history.standing().findLast((story) => story.id === id);
  if (!landed)
    throw new Refusal({
      cause: `No story ${id} has landed on ${run.project.branch}.`,
      remedy: '`tidemill status` shows what has.',
    });
  const { stories } = run.rules.backlog;
  const story = {
    ...standIn(landed),
    ...stories.find((other) => other.id === id),
    backlog: landed.backlog,
    hash: landed.hash,
  };
  await run.keepStories([story]);

  const affected = new Set([id]);
  for (const one of affected)
    for (const other of stories) if (other.dependsOn.includes(one)) affected.add(other.id);
  const dependants = [...affected].slice(1);
  return {
    waves: [
      {
        name: 'revert',
        purpose: 'backlog',
        checkpoint: false,
        stories: [{ ...seedOf(story), dependsOn: [], occasion: 'revert' }],
      },
    ],
    notices:
      dependants.length > 0 ? [`These depend on ${id}, and stay as they are: ${dependants.join(', ')}.`] : [],
  };
}

/** For a landed story that today's backlog does not have. */
function standIn({ id, hash, backlog, repository }: Landed): FiledStory {
  return { ...newStory({ id, hash, repository, title: `${id} of ${backlog}` }), backlog };
}
