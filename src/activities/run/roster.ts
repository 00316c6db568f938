import { isPartOf } from '../../domain/parts.ts';
import type { WaveSeed } from '../../domain/protocol.ts';
import { Refusal } from '../../domain/refusal.ts';
import { oneLine } from '../../domain/text.ts';
import { ledger } from '../../records/ledger.ts';
import { backlogOfGoal, BASELINE_BACKLOG, FIX_BACKLOG, SWEEP_BACKLOG } from '../../records/made-backlogs.ts';
import { pendingStories } from '../../records/pending.ts';
import { History } from '../history.ts';
import { seedOf } from '../seed.ts';
import type { RunFiles } from '../workspace.ts';
import { backlogWaves, type Roster } from './backlog-waves.ts';
import { standIn, takeUpPending, unreviewedIn } from './left-over.ts';

/** The run's waves, with every story of its input and what earlier runs left open. */
export async function drawRoster(run: RunFiles, tips: Record<string, string>): Promise<Roster> {
  const { waves, notices } = await rosterOfTask(run, tips);
  return { waves: waves.map((wave) => withinReach(wave, tips)), notices };
}

async function rosterOfTask(run: RunFiles, tips: Record<string, string>): Promise<Roster> {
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
    const backlog = task.kind === 'goal' ? backlogOfGoal(task) : SWEEP_BACKLOG;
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
  const fixes = await takeUpPending(run, history, [FIX_BACKLOG]);
  const left = isNarrowed ? [] : [...(await unreviewedIn(run, history)), ...fixes];
  const opening: WaveSeed[] = [
    { name: 'baseline', purpose: 'backlog', checkpoint: false, stories: repairs },
    { name: 'earlier', purpose: 'backlog', checkpoint, stories: left },
  ];
  // A narrowed run leaves an open finding alone, and does not succeed while there is one.
  const settled = {
    state: 'blocked',
    reason: 'A blocking finding is open. A run with no selection fixes it',
  } as const;
  if (isNarrowed)
    opening.push({
      name: '',
      purpose: 'backlog',
      checkpoint: false,
      stories: fixes.map((seed) => ({ ...seed, settled })),
    });
  const main = await backlogWaves(run, history, task.selection);
  const taken = new Set(left.map(({ id }) => id));
  const rest = main.waves.map((wave) => ({
    ...wave,
    stories: wave.stories.filter(({ id }) => !taken.has(id)),
  }));
  return {
    waves: [...opening.filter((wave) => wave.stories.length > 0), ...rest].map(afterRepairs),
    notices: [...main.notices, ...(await strangeEntries(run))],
  };
}

/** A mistyped id would otherwise hold nothing back and close nothing, unnoticed. */
async function strangeEntries(run: RunFiles): Promise<string[]> {
  const named = run.rules.backlog.stories
    .filter(({ status }) => status.state === 'open')
    .flatMap(({ id, closes, heldBy }) => [...closes, ...heldBy].map((entry) => ({ id, entry })));
  if (named.length === 0) return [];
  const known = new Set((await ledger.read(await run.records())).map(({ id }) => id));
  const strange = named.filter(({ entry }) => !known.has(entry)).map(({ id, entry }) => `${entry} (${id})`);
  if (strange.length === 0) return [];
  return [
    `${oneLine(strange.join(', '), 400)}: not in the ledger, so ignored. \`tidemill ledger\` lists the ids.`,
  ];
}

/** A repository has no tip if its base could not be proven. That blocks its own stories, and no others. */
function withinReach(wave: WaveSeed, tips: Record<string, string>): WaveSeed {
  const stories = wave.stories.map(({ unreviewed, ...seed }) => {
    if (seed.repository in tips) return { ...seed, unreviewed };
    const reason = `The repository ${seed.repository} has no proven base`;
    return { ...seed, settled: seed.settled ?? { state: 'blocked' as const, reason } };
  });
  return { ...wave, stories };
}

async function revertRoster(run: RunFiles, history: History, id: string): Promise<Roster> {
  const landed = history.standing().findLast((story) => story.id === id);
  if (!landed)
    throw new Refusal({
      cause: `No story ${id} has landed on ${run.project.branch}.`,
      remedy: '`tidemill status` shows what has.',
    });
  // Stories that a goal made are in no backlog of the checkout.
  const made = await pendingStories(await run.records(), run.project.branch);
  const stories = [...made.filter(({ backlog }) => backlog === landed.backlog), ...run.rules.backlog.stories];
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
  const parts = history.standing().flatMap((part) => (isPartOf(part, landed) ? part.id : []));
  return {
    waves: [
      {
        name: 'revert',
        purpose: 'backlog',
        checkpoint: false,
        stories: [{ ...seedOf(story), dependsOn: [], occasion: 'revert' }],
      },
    ],
    notices: [
      dependants.length > 0 && `These depend on ${id}, and stay as they are: ${dependants.join(', ')}.`,
      parts.length > 0 &&
        `${id} was delivered in parts, which stay until you revert each: ${parts.join(', ')}.`,
    ].filter((notice) => notice !== false),
  };
}
