// What each story of a live run waits for. The view has only its state, so the rest comes from the steps' folders.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Plan } from '../../domain/agent-call.ts';
import { firstOwnerOf, isOwnerOfStory, ownerName, ownerOf } from '../../domain/child-ids.ts';
import type { StepRecord } from '../../domain/evidence.ts';
import { pathsOverlap } from '../../domain/path-patterns.ts';
import type { Rules } from '../../domain/rules.ts';
import { heldPathsReason, isAtWork } from '../../domain/run-view-helpers.ts';
import type { RunView, StoryView, WaitKind } from '../../domain/run-view.ts';
import type { Story } from '../../domain/story.ts';
import { inline } from '../../domain/text.ts';
import { REVISIONS_WAVE } from '../../domain/workflow-messages.ts';
import { modelLabel } from '../../domain/workflow-policy.ts';
import { isCall, isPlanning, readStorySteps } from '../../evidence/steps.ts';
import { readJson } from '../../system/files.ts';
import { type Project, stepsFolder } from '../../system/home-layout.ts';
import { describeCommandRun } from '../report/format-values.ts';
import { type CommandRun, readCommandRuns, stepFoldersOf } from '../logs/command-runs.ts';
import { isInDiagnosis } from '../logs/failed-attempts.ts';

export interface RunFacts {
  project: Project;
  view: RunView;
  rules: Rules | undefined;
  stories: Map<string, Story>;
}

type Wait = [WaitKind, reason: string];

/** What one of the run's workflows is doing. */
interface Doing {
  /** Its latest step has ended, and the next has not begun. */
  isIdle: boolean;
  hasSlot: boolean;
  command?: CommandRun;
}

interface Situation extends RunFacts {
  rows: Map<string, StoryView>;
  /** By a workflow's name within the run, without the number of its start. */
  doing: Map<string, Doing>;
  /** By story at work: the paths that it writes, or will. */
  claims: Map<string, string[]>;
  /** By wave that cannot start yet: why. */
  barred: Map<string, Wait>;
}

const MOST_NAMED = 3;

/** The view's stories, with `waitsFor` and a `reason` for each that waits. */
export async function storiesWithWaits(facts: RunFacts): Promise<StoryView[]> {
  const { project, view } = facts;
  const situation: Situation = {
    ...facts,
    rows: new Map(view.stories.map((story) => [story.id, story])),
    doing: new Map(),
    claims: new Map(),
    barred: barredWaves(facts),
  };
  for (const owner of view.children.map(ownerOf))
    situation.doing.set(
      firstOwnerOf(owner),
      await doingOf(path.join(stepsFolder(project, view.epoch), owner)),
    );
  for (const story of view.stories.filter(isAtWork))
    situation.claims.set(story.id, await claimOf(facts, story));
  return Promise.all(
    view.stories.map(async (story) => {
      const wait = isAtWork(story)
        ? await waitOfStarted(situation, story)
        : waitOfUnstarted(situation, story);
      return wait ? { ...story, waitsFor: wait[0], reason: wait[1] } : story;
    }),
  );
}

/** While the run opens: the set-up commands and checks that have started on the base. */
export async function commandsOnBase(project: Project, { epoch }: RunView): Promise<CommandRun[]> {
  const steps = await stepFoldersOf(path.join(stepsFolder(project, epoch), 'run'));
  return (await Promise.all(steps.map(readCommandRuns))).flat();
}

function waitOfUnstarted(situation: Situation, story: StoryView): Wait | undefined {
  if (story.state !== 'waiting' || story.reason) return undefined;
  const task = situation.rules?.task;
  // A run that only plans minds neither dependencies nor paths, and a story that has its plan waits for nothing.
  if (task?.kind === 'backlog' && task.plan === 'only')
    return story.calls === 0 ? waitForTurn(situation, story) : undefined;
  const open = story.dependsOn.filter((id) => (situation.rows.get(id)?.state ?? 'landed') !== 'landed');
  if (open.length > 0 && !story.revising) return ['dependency', `after ${open.join(', ')}`];
  const { paths = [], repository } = situation.stories.get(story.id) ?? {};
  const others = [...situation.claims.keys()].filter(
    (id) => situation.stories.get(id)?.repository === repository,
  );
  const begun = others.filter(
    (id) => situation.rows.get(id)?.attempts || situation.stories.get(id)?.paths.length,
  );
  return (
    situation.barred.get(story.wave) ??
    begun.map((id) => heldBy(situation, id, paths)).find(Boolean) ??
    waitForTurn(situation, story) ??
    (situation.claims.size > 0 ? ['slot', 'waits for a free slot'] : undefined)
  );
}

async function waitOfStarted(situation: Situation, story: StoryView): Promise<Wait | undefined> {
  const { project, view, doing, claims } = situation;
  if (await isInDiagnosis(project, view.epoch, story))
    return ['diagnosis', 'an agent works out why its attempts failed'];
  const own = doing.get(ownerName('story', story.id));
  const merge = [...doing].find(([owner]) => owner.startsWith('merge-'))?.[1];
  const command = own?.command ?? (story.state === 'merging' ? merge?.command : undefined);
  if (command) return [command.kind, describeCommandRun(command)];
  // The folders of a story on another machine are there.
  if (!own?.isIdle || story.state === 'merging' || story.host) return undefined;
  const holder = [...claims.keys()].find((id) => story.reason === heldPathsReason(id));
  if (holder === undefined) return waitForTurn(situation, story);
  return (
    heldBy(situation, holder, claims.get(story.id) ?? []) ?? ['paths', `${holder} holds paths that it needs`]
  );
}

function heldBy({ claims }: Situation, holder: string, wanted: string[]): Wait | undefined {
  const held = (claims.get(holder) ?? []).filter((each) => pathsOverlap([each], wanted));
  return held.length > 0 ? ['paths', `${holder} holds ${inline(held, MOST_NAMED)}`] : undefined;
}

function waitForTurn({ view, rules, doing }: Situation, { id }: StoryView): Wait | undefined {
  if (view.phase === 'paused') return ['resume', 'the run is paused'];
  const slots = rules?.settings.concurrency ?? Infinity;
  if ([...doing.values()].filter(({ hasSlot }) => hasSlot).length >= slots)
    return ['slot', `waits for a free slot (concurrency is ${slots})`];
  const ask = view.asks.find(({ kind, story }) => kind === 'budget' && story === undefined);
  if (ask) return ['budget', `waits for more budget (ask ${ask.id})`];
  const pause = view.pauses.find(({ story = id }) => story === id);
  return pause && ['provider', `waits for ${modelLabel(pause)} (${pause.kind})`];
}

/** As the scheduler admits waves, whose purposes and checkpoints the view lacks. */
function barredWaves({ view, rules, stories }: RunFacts): Map<string, Wait> {
  const barred = new Map<string, Wait>();
  let barrier: Wait | undefined;
  for (const { name, state } of view.waves) {
    if (barrier && state === 'waiting') barred.set(name, barrier);
    if (barrier || state === 'passed' || name === 'baseline' || name === REVISIONS_WAVE) continue;
    const members = view.stories.filter(({ wave }) => wave === name);
    const approvers = [rules?.settings, ...members.map(({ id }) => stories.get(id))];
    const willStart = state !== 'waiting' || members.some((member) => member.state === 'waiting');
    if (name === 'order' && members.length === 0)
      barrier = ['order', 'an agent works out the order of the stories'];
    else if (willStart && approvers.some((each) => each?.approve.includes('wave')))
      barrier = ['checkpoint', `after the checkpoint of wave ${name}`];
  }
  return barred;
}

async function doingOf(owner: string): Promise<Doing> {
  const step = (await stepFoldersOf(owner)).at(-1);
  if (!step) return { isIdle: false, hasSlot: false };
  const has = (name: string): boolean => existsSync(path.join(step, name));
  if (has('result.json') || has('call.json')) return { isIdle: true, hasSlot: false };
  const record = await readJson<StepRecord>(path.join(step, 'step.json'));
  const last = (await readCommandRuns(step)).at(-1);
  // A call has its slot from before its set-up.
  const hasSlot = record ? record.kind === 'call' : has('prepare');
  return { isIdle: false, hasSlot, command: last?.endedAt === undefined ? last : undefined };
}

/** Its declared paths, or else those of its plan. */
async function claimOf({ project, view, rules, stories }: RunFacts, { id }: StoryView): Promise<string[]> {
  const { paths: declared = [], repository = '' } = stories.get(id) ?? {};
  if (declared.length > 0 || rules?.repositories[repository]?.settings.overlap === 'allow') return declared;
  const calls = (await readStorySteps(project, view.epoch, id)).filter(isCall);
  const made = calls.findLast(isPlanning);
  if (made) return made.reply?.paths ?? [];
  // A plan from an earlier run is in what the story's first step found.
  const owner = view.children.map(ownerOf).find((name) => isOwnerOfStory(name, id)) ?? '';
  const opening = path.join(stepsFolder(project, view.epoch), owner, '1', 'result.json');
  return (await readJson<{ value: { start?: { plan?: Plan } } }>(opening))?.value.start?.plan?.paths ?? [];
}
