import { backlogTaskOf } from '../../domain/rules.ts';
import { type Budget, weighedTokens } from '../../domain/usage.ts';
import { formatBudget, formatCost, formatDuration } from '../report/format-values.ts';
import type { Status } from '../runs/read-status.ts';
import type { BudgetMeter } from './types.ts';

/** What the run has used, against each ceiling that it has. */
export function metersOf({ view, rules }: Pick<Status, 'view' | 'rules'>, now: number): BudgetMeter[] {
  const { usage, budget, startedAt, endedAt, waited = 0 } = view;
  const isDaily = rules && backlogTaskOf(rules)?.watch;
  const meter = (name: string, key: keyof Budget, used: string, counted: number | undefined): BudgetMeter => {
    const most = budget[key];
    if (most === undefined) return { name, used };
    const ceiling = key === 'usd' || key === 'time' ? formatBudget({ [key]: most }) : withCommas(most);
    if (isDaily) return { name, used, ceiling: `${ceiling} a day` };
    return {
      name,
      used,
      ceiling,
      share: counted === undefined ? undefined : Math.min(counted / most || 0, 1),
    };
  };
  const tokens = weighedTokens(usage);
  const time = (endedAt ?? now) - startedAt;
  return [
    meter('Cost', 'usd', formatCost(usage) || '$0.00', usage.costUsd ?? undefined),
    meter('Agent calls', 'calls', withCommas(usage.calls), usage.calls),
    meter('Tokens', 'tokens', tokens === 0 && usage.calls > 0 ? 'unknown' : withCommas(tokens), tokens),
    // Waiting for a person does not count, and a run says how long that was only when it ends.
    meter('Time', 'time', formatDuration(time), endedAt === undefined ? undefined : time - waited),
  ];
}

function withCommas(amount: number): string {
  return amount.toLocaleString('en-US');
}
