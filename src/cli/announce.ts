import { describeAgent, inspectAgent } from '../agents/index.ts';
import type { Rules } from '../domain/rules.ts';
import type { AgentSettings } from '../domain/settings.ts';
import { count, oneLine } from '../domain/text.ts';
import { formatBudget } from '../report/format.ts';
import { storiesOfTask } from '../rules/backlog.ts';
import { agentsOf } from '../settings/index.ts';

const PAYERS = {
  subscription: 'runs on your subscription, and counts against its limits',
  'api-key': 'is billed to your API key',
  gateway: 'is billed through your gateway',
  none: 'is not logged in; the run will wait for you to log in',
  unknown: 'does not say whether a subscription or an API key pays',
};

/** What a run is about to do, with which agents and under what budget. */
export function announcement(rules: Rules, branch: string): string {
  const { settings } = rules;
  const agents = [...agentsByLabel(rules).keys()].join(', ');
  const perStory = Object.values<number | undefined>({ ...settings.budget.story }).some(
    (limit) => limit !== undefined,
  );
  const budget =
    formatBudget(settings.budget) +
    (perStory ? `; for each story ${formatBudget(settings.budget.story)}` : '');
  return `${workOf(rules)}, onto ${branch}.\nAgents: ${agents} (${settings.concurrency} at once). Budget: ${budget}.`;
}

/** Who pays for each agent. It asks their CLIs, which takes a while, so nothing should wait for it. */
export async function payersOf(rules: Rules): Promise<string[]> {
  const remarks = [...agentsByLabel(rules)].map(async ([label, agent]) => {
    const inspection = await inspectAgent(agent).catch(() => undefined);
    // A program of the user's own is not asked, and has no version.
    if (!inspection || (inspection.login === 'unknown' && !inspection.version)) return [];
    return [`${label} ${PAYERS[inspection.login]}.`];
  });
  return (await Promise.all(remarks)).flat();
}

function workOf({ task, backlog, settings }: Rules): string {
  switch (task.kind) {
    case 'backlog': {
      const { size } = storiesOfTask(task, backlog, settings.waveSize);
      return `Running ${count(size, 'story', 'stories')} of ${backlog.path}`;
    }
    case 'goal':
      return `Making stories for the goal "${oneLine(task.goal, 80)}"`;
    case 'sweep':
      return 'Making stories from the deferred findings';
    case 'revert':
      return `Reverting ${oneLine(task.story)}`;
  }
}

function agentsByLabel({ repositories }: Rules): Map<string, AgentSettings> {
  const agents = Object.values(repositories).flatMap(({ settings }) => agentsOf(settings));
  return new Map(agents.map((agent) => [describeAgent(agent).label, agent]));
}
