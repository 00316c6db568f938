// What an overview reads from the home.
import { isNarrowed } from '../../domain/rules.ts';
import { clip } from '../../domain/text.ts';
import { rulesOfRun, runFile, storiesOfRun } from '../../evidence/stored-runs.ts';
import { trailerKey } from '../../repository/git/commit-message.ts';
import { readText } from '../../system/files.ts';
import { usageOfSteps } from '../report/evidence.ts';
import { formatCost } from '../report/format-values.ts';
import type { Report } from '../report/report.ts';
import { stepsOfAccounts } from '../report/story-account.ts';
import type { Run } from '../runs/find-run.ts';
import type { Status } from '../runs/read-status.ts';
import { lastActions, readAskEvidence } from '../status.ts';
import type { OverviewParts } from './overview.ts';
import { concernsOf } from './risk.ts';
import { readUnmadeRequests } from './unmade-requests.ts';

type LastingParts = Pick<OverviewParts, 'landed' | 'parked'>;

const EVIDENCE_LENGTH = 100_000;

/** The parts that may change at any moment. */
export async function readCurrentParts(
  status: Status,
): Promise<Pick<OverviewParts, 'asks' | 'lastActions' | 'refusal'>> {
  const { project, view } = status;
  // An action holds nothing up.
  const asks = view.asks
    .toSorted((a, b) => Number(a.kind === 'action') - Number(b.kind === 'action'))
    .map(async (ask) => {
      const { id, kind, story, text, choices, options, recommended, expiresAt } = ask;
      const evidence = clip((await readAskEvidence(status, ask))?.text ?? '', EVIDENCE_LENGTH) || undefined;
      return { id, kind, story, text, choices, options, recommended, expiresAt, evidence };
    });
  return {
    asks: await Promise.all(asks),
    lastActions: await lastActions(status),
    refusal: await readText(runFile(project, view.epoch, 'refusal.txt')),
  };
}

/** The parts that change only when something lands, or another run starts. `runs` are newest first. */
export async function readLastingParts(report: Report, runs: Run[]): Promise<LastingParts> {
  const unaccepted = new Set(report.status.unaccepted.map(trailerKey));
  const past = runs.filter(({ view }) => view.startedAt <= report.status.view.startedAt);
  const unmade = await readUnmadeRequests(report.status, past);
  const landed: LastingParts['landed'] = new Map();
  for (const account of report.accounts.filter(({ landing }) => landing && unaccepted.has(landing))) {
    const cost = formatCost(usageOfSteps(stepsOfAccounts([account])));
    landed.set(account.id, {
      concerns: concernsOf(account, unmade.get(account.id)),
      unmadeRequest: unmade.get(account.id),
      revisions: account.revisions.filter(({ state }) => state === 'landed').length,
      cost,
      dependsOn: account.story?.dependsOn ?? [],
    });
  }
  return { landed, parked: await parkedEarlier(report.status, past) };
}

/** A revision, a revert or a retry is a run of its own, which must not hide what the run before it has parked. */
async function parkedEarlier({ project, view: shown }: Status, runs: Run[]): Promise<LastingParts['parked']> {
  const parked: LastingParts['parked'] = [];
  const seen = new Set<string>();
  for (const { view } of runs) {
    const rules = await rulesOfRun(project, view);
    const rows = view.stories.filter(({ id, state }) => !seen.has(id) && state !== 'excluded');
    const own = view.epoch === shown.epoch ? [] : rows.filter(({ state }) => state === 'parked');
    const stories = own.length > 0 ? await storiesOfRun(project, view, rules) : undefined;
    parked.push(...own.map((row) => ({ ...row, title: stories?.get(row.id)?.title ?? row.id })));
    for (const { id } of rows) seen.add(id);
    const isWhole = rules?.task.kind === 'backlog' && !isNarrowed(rules.task.selection);
    if (isWhole && view.phase !== 'refused') break;
  }
  return parked;
}
