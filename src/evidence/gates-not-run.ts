import type { Rules } from '../domain/rules.ts';
import type { RunView } from '../domain/run-view.ts';
import type { OptionalStep } from '../domain/settings.ts';

const WITHOUT_STEP: Partial<Record<OptionalStep, string>> = {
  plan: 'Planning was switched off.',
  qa: 'QA was switched off: no agent judged the acceptance criteria.',
  review: 'Review was switched off: no agent reviewed what landed together.',
};

export function gatesNotRun({ rules, view }: { rules: Rules | undefined; view: RunView }): string[] {
  if (!rules) return [];
  const repositories = Object.values(rules.repositories);
  const remarks = repositories.flatMap(({ root, settings }) => {
    const off = Object.entries(WITHOUT_STEP).filter(([step]) => !settings.steps.some((on) => on === step));
    const unchecked =
      settings.checks.length === 0 ? ['No checks are set: no command proved the branch.'] : [];
    const place = repositories.length > 1 ? `${root}: ` : '';
    return [...unchecked, ...off.map(([, remark]) => remark)].map((remark) => place + remark);
  });
  const reviews = rules.settings.steps.includes('review') && view.endedAt !== undefined;
  const unreviewed = view.waves.filter(({ state }) => reviews && state === 'open');
  return [...remarks, ...unreviewed.map(({ name }) => `Wave ${name} was not reviewed to the end.`)];
}
