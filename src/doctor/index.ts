import { Refusal } from '../domain/refusal.ts';
import type { Task } from '../domain/rules.ts';
import { count } from '../domain/text.ts';
import { findRoot } from '../git/checkout.ts';
import { unpricedWarnings } from '../rules/agents.ts';
import { readBacklog } from '../rules/backlog.ts';
import { pinBase } from '../rules/base.ts';
import { readAnchoredSettings, uncheckedWarnings } from '../rules/checkout.ts';
import { collecting, notARepository } from '../rules/faults.ts';
import { pinOtherRepositories } from '../rules/other-repositories.ts';
import { pinPrompts } from '../rules/prompts.ts';
import { SETTINGS_FILE } from '../settings/file.ts';
import { agentsOf, type SettingsReading } from '../settings/index.ts';
import { agentFindings } from './agents.ts';
import { missingProgramWarnings } from './commands.ts';
import { type Examination, examine, type Findings } from './examination.ts';
import { diskFindings, gitFindings, nodeFindings, temporalFindings } from './machine.ts';

const WHOLE_BACKLOG: Task = { kind: 'backlog', selection: { stories: [], waves: [] }, fixBaseline: false };

/** Everything that a run needs, topic by topic. */
export async function diagnose(dir: string): Promise<Examination[]> {
  // The repository's own examination says why there is no root.
  const root = (await findRoot(dir).catch(() => undefined)) ?? dir;
  const reading = await readAnchoredSettings(root);
  const agents = reading.settings ? agentsOf(reading.settings) : [];
  return Promise.all([
    examine('node', nodeFindings),
    examine('git', gitFindings),
    examine('temporal', temporalFindings),
    examine('disk', diskFindings),
    examine('repository', () => repositoryFindings(dir, reading)),
    examine('settings', () => settingsFindings(root, reading)),
    ...agents.map((agent) => examine('agent', () => agentFindings(agent))),
    examine('backlog', () => backlogFindings(root)),
  ]);
}

async function repositoryFindings(dir: string, { placeOf }: SettingsReading): Promise<Findings> {
  const root = await findRoot(dir);
  if (!root) throw new Refusal(notARepository(dir));
  const { base, branch } = await pinBase(root, placeOf);
  return { summary: `${root}; work starts from ${base} and lands on ${branch}` };
}

async function settingsFindings(root: string, reading: SettingsReading): Promise<Findings> {
  const { settings, placeOf } = reading;
  const faults = [...reading.faults];
  if (settings) await collecting(faults, () => pinPrompts(root, settings, placeOf));
  if (!settings || faults.length > 0) return { faults };
  const { checks, setup, stages, steps, concurrency, attempts, remote } = settings;
  return {
    summary: `${SETTINGS_FILE}, with ${count(checks.length, 'check')}`,
    facts: {
      checks: checks.length,
      setup: setup.length,
      stages: stages.length,
      steps: steps.join(),
      concurrency,
      attempts,
      remote: remote !== undefined,
    },
    warnings: [
      ...uncheckedWarnings(settings),
      ...unpricedWarnings(settings),
      ...(await missingProgramWarnings(settings)),
    ],
  };
}

async function backlogFindings(root: string): Promise<Findings> {
  const backlog = await readBacklog(root, { dir: root, task: WHOLE_BACKLOG });
  const { path, format, stories, warnings } = backlog;
  const open = stories.filter(({ status }) => status.state === 'open');
  await pinOtherRepositories(root, backlog, new Set(open.map(({ id }) => id)));
  return {
    summary: `${path} (${format}), with ${count(stories.length, 'story', 'stories')}, ${open.length} open`,
    facts: { format, stories: stories.length, open: open.length },
    warnings: warnings.map(({ line, message }) => `${path}:${line}: ${message}`),
  };
}
