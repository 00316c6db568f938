// The ways of approving, or of raising a budget, that go by another name. An assistant may take them only if it may approve.
import { Refusal } from '../../domain/refusal.ts';
import type { Rules } from '../../domain/rules.ts';
import type { Ask, AskKind, RunView, Settlement } from '../../domain/run-view.ts';
import { inline } from '../../domain/text.ts';
import { type Budget, weighedTokens } from '../../domain/usage.ts';
import { REVISIONS_WAVE } from '../../domain/workflow-messages.ts';
import { rulesOfRun, storiesOfRun } from '../../evidence/stored-runs.ts';
import { settlingCommand } from '../../scheduler/asks.ts';
import { describeAmount } from '../../scheduler/budget-amounts.ts';
import type { Project } from '../../system/home-layout.ts';
import { mayApprove, needsPerson } from '../assistant.ts';
import type { Say } from './connection.ts';
import type { Run } from './find-run.ts';
import { listRuns } from './past-runs.ts';

/** An answer to these only has something tried again. One to `budget` or `provider` can agree to pay more, and one to `hook` is a yes. */
const ANSWERABLE: AskKind[] = [
  'question',
  'stuck',
  'gate',
  'verdict',
  'findings',
  'machine',
  'checkout',
  'pull-request',
];

const DAY_MS = 24 * 60 * 60_000;
const RUN = 'tidemill run';

export function refuseIfApproving({ id, kind }: Ask, verb: Settlement): void {
  if (mayApprove() || verb === 'reject' || (verb === 'answer' && ANSWERABLE.includes(kind))) return;
  const effect = kind === 'budget' || kind === 'provider' ? 'can raise the cost' : 'is an approval';
  throw needsPerson(`To ${verb} ask ${id} ${effect}.`, settlingCommand(verb, id));
}

/** A new run counts its budget from nothing and knows of no open checkpoint, so `stop` and `run` would get round both. */
export async function limitNewRun(project: Project, rules: Rules, say: Say): Promise<Rules> {
  if (mayApprove()) return rules;
  const runs = await listRuns(project);
  const [last] = runs;
  if (last?.live)
    throw new Refusal({ cause: 'The last run has not ended yet.', remedy: 'Try again once it has.' });
  if (last) await refuseOpenCheckpoint(project, last.view);
  await refuseFreshStoryBudgets(project, rules);
  const recent = ofLastDay(runs);
  const left = budgetLeft(rules.settings.budget, recent);
  if (recent.length > 0 && Object.keys(left).length > 0)
    say('The budget is what the runs of the last 24 hours have left of it.');
  const budget = { ...rules.settings.budget, ...left };
  return { ...rules, settings: { ...rules.settings, budget } };
}

/** A story that is taken up anew gets its whole budget again. */
export async function refuseFreshStoryBudgets(
  project: Project,
  { settings, task }: Pick<Rules, 'settings' | 'task'>,
): Promise<void> {
  const hasCeiling = Object.values<number | undefined>({ ...settings.budget.story }).some(Boolean);
  if (mayApprove() || !hasCeiling || task.kind === 'revise') return;
  const named = task.kind === 'backlog' ? task.selection.stories : [];
  const rows = ofLastDay(await listRuns(project))
    .reverse()
    .flatMap(({ live, view }) => view.stories.map((story) => ({ ...story, live })))
    .filter(({ calls, state, planned }) => state === 'landed' || (calls > 0 && !planned));
  const spent = [...new Map(rows.map((row) => [row.id, row])).values()].filter(({ id, state, live }) => {
    if (state === 'landed' || state === 'reverted') return false;
    const isGivenUp = state === 'parked' || state === 'skipped';
    return named.length > 0 ? named.includes(id) && (isGivenUp || !live) : !live && state !== 'skipped';
  });
  if (spent.length === 0) return;
  const ids = inline(spent.map(({ id }) => id));
  throw needsPerson(`This would give a fresh budget to ${ids}, which worked within the last 24 hours.`, RUN);
}

function budgetLeft(budget: Budget, runs: Run[]): Budget {
  const left: Budget = {};
  for (const measure of ['usd', 'tokens', 'calls', 'time'] as const) {
    const ceiling = budget[measure];
    // A ceiling of nothing has the run ask at once.
    if (!ceiling) continue;
    const used = runs.reduce((total, { view }) => total + usedBy(view)[measure], 0);
    if (used >= ceiling) {
      const amounts = `${describeAmount(measure, used)} of the budget of ${describeAmount(measure, ceiling)}`;
      throw needsPerson(
        `The runs of the last 24 hours have used ${amounts}, and a new run would renew it.`,
        RUN,
      );
    }
    left[measure] = ceiling - used;
  }
  return left;
}

function usedBy({ usage, startedAt, endedAt = startedAt, waited = 0 }: RunView): Required<Budget> {
  const time = endedAt - startedAt - waited;
  return { usd: usage.costUsd ?? 0, tokens: weighedTokens(usage), calls: usage.calls, time };
}

async function refuseOpenCheckpoint(project: Project, view: RunView): Promise<void> {
  const rules = await rulesOfRun(project, view);
  const filed = await storiesOfRun(project, view, rules);
  const open = view.waves.find(({ name, state }) => {
    if (state === 'passed' || name === REVISIONS_WAVE) return false;
    const members = view.stories.filter(({ wave }) => wave === name);
    const approvers = [rules?.settings, ...members.map(({ id }) => filed.get(id))];
    return members.some(({ commit }) => commit) && approvers.some((each) => each?.approve.includes('wave'));
  });
  if (open)
    throw needsPerson(`Wave ${open.name} was not approved, and a new run would go on without that.`, RUN);
}

function ofLastDay(runs: Run[]): Run[] {
  return runs.filter(({ view }) => (view.endedAt ?? Infinity) > Date.now() - DAY_MS);
}
