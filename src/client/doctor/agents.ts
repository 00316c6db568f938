import type { Login } from '../../agents/adapter.ts';
import { describeAgent, inspectAgent } from '../../agents/index.ts';
import type { AgentSettings } from '../../domain/settings.ts';
import { startFault } from '../../settings/rules/agents.ts';
import type { DiagnosisFields } from './diagnosis.ts';

const WHO_PAYS: Record<Login, string> = {
  subscription: 'your subscription pays',
  'api-key': 'your API key pays',
  gateway: 'your gateway pays',
  none: 'not logged in',
  unknown: 'who pays is not known',
};

/** Spends no tokens. */
export async function agentFindings(agent: AgentSettings): Promise<DiagnosisFields> {
  const { label, program = label, gaps } = describeAgent(agent);
  const fault = startFault(agent);
  if (fault) return { summary: label, facts: { use: agent.use, found: false }, faults: [fault] };

  const { version, tested, login } = await inspectAgent(agent);
  const untested = `Tidemill was not tested with this version of ${program}. If calls fail, try the version in docs/agents.md.`;
  const loggedOut = {
    cause: `${program} is not logged in.`,
    remedy: `Start \`${program}\` and log in, or set its API key.`,
  };
  return {
    summary: [[label, version].filter(Boolean).join(' '), WHO_PAYS[login], ...gaps].join('; '),
    facts: { use: agent.use, found: true, version, tested, login },
    warnings: tested ? [] : [untested],
    faults: login === 'none' ? [loggedOut] : [],
  };
}
