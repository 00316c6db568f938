// Checks run on commits of the private clone, and saved work loses its ref when it lands. A reader has neither.
import type { CheckResult } from '../../domain/evidence.ts';
import type { Decision } from '../../domain/run-view.ts';
import { isProof, type StoredStep } from '../../evidence/steps.ts';
import { reachableIn } from '../../repository/git/reachable-commits.ts';
import type { Status } from '../runs/read-status.ts';
import { shortCommit } from './format-values.ts';
import type { StoryAccount, WorkAccount } from './story-account.ts';

interface Citing {
  status: Status;
  steps: StoredStep[];
  accounts: readonly StoryAccount[];
}

/** How a decision names the commit that its ask showed. */
const DECIDED_ON = /^([0-9a-f]{10}): /;

/** The same, citing only commits that a ref in the user's repositories holds. The others are left empty. */
export async function withCitableCommits<Whole extends Citing>(
  whole: Whole,
  roots: string[],
): Promise<Whole> {
  const named: string[] = [];
  cited(whole, (commit) => (named.push(commit), commit));
  const held = await Promise.all(roots.map((root) => reachableIn(root, named)));
  return cited(whole, (commit) => (held.some((commits) => commits.has(commit)) ? commit : ''));
}

function cited<Whole extends Citing>(whole: Whole, cite: (commit: string) => string): Whole {
  const { status, steps, accounts } = whole;
  const { view, rules } = status;
  const citeOptional = (commit: string | undefined): string | undefined =>
    (commit && cite(commit)) || undefined;
  // The work that was last proven is the change that landed, so the landed commit can stand for it.
  const landedAs = new Map(
    accounts
      .flatMap((account): WorkAccount[] => [account, ...account.revisions])
      .map(({ steps, commit }) => [
        steps.findLast((step) => isProof(step) && step.of === 'story')?.commit,
        citeOptional(commit),
      ]),
  );
  const citeCheck = (check: CheckResult): CheckResult => ({ ...check, commit: cite(check.commit) });
  const citeStep = (step: StoredStep): StoredStep => {
    const own = { ...step, cited: landedAs.get(step.commit) ?? cite(step.commit) };
    if (!isProof(own)) return own;
    const probes = own.probes?.map(({ withChange, onBase, ...probe }) => ({
      ...probe,
      withChange: citeCheck(withChange),
      ...(onBase && { onBase: citeCheck(onBase) }),
    }));
    return { ...own, checks: own.checks.map(citeCheck), probes };
  };
  const citeWork = <Work extends WorkAccount>(work: Work): Work => ({
    ...work,
    commit: citeOptional(work.commit),
    steps: work.steps.map(citeStep),
  });
  const inFull = new Map(
    [...steps, ...accounts.flatMap((account) => account.steps)].map(({ commit }) => [
      shortCommit(commit),
      commit,
    ]),
  );
  const citeDecision = (decision: Decision): Decision => ({
    ...decision,
    about: decision.about?.replace(DECIDED_ON, (_, short: string) => {
      const commit = inFull.get(short) ?? '';
      const held = landedAs.get(commit) ?? cite(commit);
      return held && `${shortCommit(held)}: `;
    }),
  });
  const repositories = Object.entries(rules?.repositories ?? {}).map(
    ([name, repository]) => [name, { ...repository, baseCommit: cite(repository.baseCommit) }] as const,
  );
  return {
    ...whole,
    status: {
      ...status,
      rules: rules && { ...rules, repositories: Object.fromEntries(repositories) },
      view: {
        ...view,
        tips: Object.fromEntries(Object.entries(view.tips).map(([name, tip]) => [name, cite(tip)])),
        stories: view.stories.map((story) => ({ ...story, commit: citeOptional(story.commit) })),
        decisions: view.decisions.map(citeDecision),
        asks: view.asks.map((ask) => ({ ...ask, commit: citeOptional(ask.commit) })),
      },
    },
    steps: steps.map(citeStep),
    accounts: accounts.map((account) => ({
      ...citeWork(account),
      revisions: account.revisions.map(citeWork),
    })),
  };
}
