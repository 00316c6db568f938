import type { Ask, Decision, RunView } from '../domain/view.ts';
import { writeJson } from '../home/files.ts';
import { type Project, receiptFile } from '../home/layout.ts';
import { loadRules } from '../rules/store.ts';

/** An action outlives its run. With no run live, the repository's records know whether it is still owed. */
export async function findAction(project: Project, last: RunView, id: string): Promise<Ask | undefined> {
  if (!last.rules) return undefined;
  const { openActions } = await import('../records/actions.ts');
  return (await openActions(project, await loadRules(project, last.rules))).find(
    (action) => action.id === id,
  );
}

/** The last run's receipt is amended too, so that `status` and `report` need not ask the repository. */
export async function confirmAfterRun(
  project: Project,
  last: RunView,
  decision: Decision & { ask: string },
): Promise<void> {
  const { confirmAction } = await import('../records/actions.ts');
  await confirmAction(project, await loadRules(project, last.rules), decision.ask);
  const asks = last.asks.filter(({ id }) => id !== decision.ask);
  await writeJson(receiptFile(project, last.epoch), {
    ...last,
    asks,
    decisions: [...last.decisions, decision],
  });
}
