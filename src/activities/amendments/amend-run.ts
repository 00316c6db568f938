import type { Amended, Amendment } from '../../domain/amendments.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import { oneLine } from '../../domain/text.ts';
import { saveRules } from '../../settings/rules/stored-rules.ts';
import { policyOf } from '../../settings/rules/workflow-policy.ts';
import { type Landed, LandedStories } from '../landed-stories.ts';
import type { OpenRuns, RunFiles } from '../run-files.ts';
import { proveBase } from '../run/prove-base.ts';
import { masked, StepContext } from '../step.ts';
import { fileRevision } from '../story/revisions.ts';
import { describeChanges } from './changed-stories.ts';
import { rulesOnNewBase, rulesOnRefresh } from './new-rules.ts';

export interface AmendmentRequest<Kind extends Amendment['kind'] = Amendment['kind']> {
  amendment: Extract<Amendment, { kind: Kind }>;
  /** The stories whose text must stay as it is. */
  begun: string[];
}

/** Two versions of the rules, by their ids. */
interface RuleVersions {
  from: string;
  to: string;
  warnings: string[];
  /** The stories that had landed, each with its commit. */
  landed: [id: string, commit: string][];
}

/** One that is refused has changed nothing. */
export async function amendRun(
  openRuns: OpenRuns,
  step: StepContext,
  { amendment, begun }: AmendmentRequest,
): Promise<Amended> {
  const { run } = step;
  try {
    if (run.rules.task.kind === 'revert')
      throw new Refusal({ cause: 'A revert is under way.', remedy: 'Try again when it has ended.' });
    if (amendment.kind !== 'revise') return await repin(openRuns, step, { amendment, begun });
    const history = await LandedStories.read(run);
    return { kind: 'revised', story: await fileRevision(run, history, amendment.story, amendment.revision) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The rest of a cause is a command's output, which stays out of the history.
    const faults = error.faults.map(({ cause, remedy, ...place }) => ({
      ...place,
      cause: cause.split('\n', 1).join(),
      remedy: amendment.kind === 'base' ? 'It tries again at the next commit.' : remedy,
    }));
    return { kind: 'refused', reason: oneLine(masked(new Refusal(...faults).message), 800) };
  }
}

async function repin(
  openRuns: OpenRuns,
  step: StepContext,
  request: AmendmentRequest<'refresh' | 'base'>,
): Promise<Amended> {
  const { amendment } = request;
  // Kept, so that a repeat after a crash compares the same two, even if the new ones are in force by then.
  const { from, to, warnings, landed } = await step.once('rules', () => pinAnew(step.run, request));
  const before = await openRuns.load({ ...step.run.ref, rules: from });
  const after = await openRuns.load({ ...step.run.ref, rules: to });

  const tips: Record<string, string> = {};
  const notices: string[] = [];
  if (amendment.kind === 'base') {
    const onNewBase = new StepContext(after, step.id, step.signal).in(
      await after.repository(amendment.repository),
    );
    const start = await step.once('start', () => proveBase(onNewBase, 1));
    tips[amendment.repository] = start.tip;
    notices.push(...start.notices);
  }
  const changes = await describeChanges({ ...request, before, after, landed: new Map(landed) });
  await openRuns.adopt(after);
  const policy = policyOf(after.rules);
  return {
    kind: 'repinned',
    rules: to,
    policy,
    tips,
    ...changes,
    notices: [...warnings, ...notices].map(masked),
  };
}

async function pinAnew(
  run: RunFiles,
  { amendment, begun }: AmendmentRequest<'refresh' | 'base'>,
): Promise<RuleVersions> {
  const present = await withPresentTexts(run);
  const landed = await landedStoriesOf(run);
  const started = { begun, unaccepted: landed.filter(({ accepted }) => !accepted).map(({ id }) => id) };
  const { rules, warnings } = await (amendment.kind === 'base'
    ? rulesOnNewBase(present, amendment, started)
    : rulesOnRefresh(run, present, amendment, started));
  const from = await saveRules(run.project, present);
  return {
    from,
    to: await saveRules(run.project, rules),
    warnings,
    landed: landed.map(({ id, commit }) => [id, commit]),
  };
}

/** A `retry` may have given a story other text than the rules have. */
async function withPresentTexts(run: RunFiles): Promise<Rules> {
  const { backlog } = run.rules;
  const own = new Map((await run.addedStories()).map((story) => [story.id, story.unrevised ?? story]));
  const stories = backlog.stories.map((pinned) => {
    const { backlog: file, ...story } = own.get(pinned.id) ?? { ...pinned, backlog: backlog.path };
    return file === backlog.path && story.hash !== pinned.hash && pinned.status.state === 'open'
      ? story
      : pinned;
  });
  return { ...run.rules, backlog: { ...backlog, stories } };
}

/** Leaves out namesakes: stories of other backlogs, and those whose id now stands for other work. */
async function landedStoriesOf(run: RunFiles): Promise<Landed[]> {
  const history = await LandedStories.read(run);
  const own: Landed[] = [];
  for (const landed of history.unreverted()) {
    const story = await run.findStory(landed.id);
    if (story && history.of(story) === landed) own.push(landed);
  }
  return own;
}
