import { realpath } from 'node:fs/promises';
import { Refusal } from '../domain/refusal.ts';
import { WHOLE_BACKLOG } from '../domain/rules.ts';
import { DEFAULT_COMMIT_MESSAGE, SETTINGS_FILE } from '../domain/settings.ts';
import { placedWarnings } from '../domain/story.ts';
import { count } from '../domain/text.ts';
import { signingFaults } from '../repository/git/signing.ts';
import { findRoot } from '../repository/git/user-checkout.ts';
import { subjectWarning } from '../settings/detect/commit-convention.ts';
import { filesOfRepository } from '../settings/detect/repository-files.ts';
import { agentsOf, type SettingsReading } from '../settings/index.ts';
import { unpricedWarnings } from '../settings/rules/agents.ts';
import { readBacklog } from '../settings/rules/backlog.ts';
import { pinBase } from '../settings/rules/base.ts';
import { readRunnableSettings, uncheckedWarnings } from '../settings/rules/checkout.ts';
import { collecting, notARepository } from '../settings/rules/collect-faults.ts';
import { pinOtherRepositories } from '../settings/rules/other-repositories.ts';
import { pinPrompts } from '../settings/rules/prompts.ts';
import { agentFindings } from './doctor/agents.ts';
import { writeBundle } from './doctor/bundle.ts';
import { diagnoseTopic, type Diagnosis, type DiagnosisFields, severityOf } from './doctor/diagnosis.ts';
import { forgeFindings, trackerFindings } from './doctor/forge.ts';
import {
  diskFindings,
  gitFindings,
  missingProgramWarnings,
  nodeFindings,
  temporalFindings,
} from './doctor/machine.ts';
import { sandboxFindings } from './doctor/sandbox.ts';

export interface DoctorResult {
  ok: boolean;
  checks: (Diagnosis & { status: ReturnType<typeof severityOf> })[];
  /** The path of the file for a bug report, if one was asked for. */
  bundle: string | null;
}

/** Checks everything that a run needs, topic by topic. */
export async function checkProject(dir: string, { bundle }: { bundle: boolean }): Promise<DoctorResult> {
  const diagnoses = await diagnose(dir);
  return {
    ok: diagnoses.every(({ faults }) => faults.length === 0),
    checks: diagnoses.map((diagnosis) => ({ status: severityOf(diagnosis), ...diagnosis })),
    bundle: bundle ? await writeBundle(diagnoses) : null,
  };
}

async function diagnose(dir: string): Promise<Diagnosis[]> {
  // The repository's own diagnosis says why there is no root.
  const root = (await findRoot(dir).catch(() => undefined)) ?? dir;
  const reading = await readRunnableSettings(root);
  const { settings } = reading;
  const agents = settings ? agentsOf(settings) : [];
  const tracker = settings?.tracker && diagnoseTopic('tracker', () => trackerFindings(root, settings));
  return Promise.all([
    diagnoseTopic('node', nodeFindings),
    diagnoseTopic('git', gitFindings),
    diagnoseTopic('temporal', temporalFindings),
    diagnoseTopic('disk', diskFindings),
    diagnoseTopic('repository', () => repositoryFindings(dir, reading)),
    diagnoseTopic('settings', () => settingsFindings(root, reading)),
    ...agents.map((agent) => diagnoseTopic('agent', () => agentFindings(agent))),
    diagnoseTopic('sandbox', () => sandboxFindings(root, reading)),
    ...(settings?.pullRequests ? [diagnoseTopic('forge', () => forgeFindings(root, settings))] : []),
    ...(tracker ? [tracker] : []),
    diagnoseTopic('backlog', async () =>
      (await tracker)?.faults.length
        ? { summary: "not read, because of the tracker's fault" }
        : backlogFindings(root, dir, reading),
    ),
  ]);
}

async function repositoryFindings(dir: string, reading: SettingsReading): Promise<DiagnosisFields> {
  const root = await findRoot(dir);
  if (!root) throw new Refusal(notARepository(dir));
  const faults = await signingFaults(root);
  const pinned = await collecting(faults, () => pinBase(root, reading));
  if (!pinned) return { faults };
  const { base, branch, warnings } = pinned;
  return {
    summary: `${root}; work starts from ${base} and lands on ${branch}`,
    warnings: [...warnings, ...(await conventionWarnings(root, reading))],
    faults,
  };
}

async function conventionWarnings(root: string, { settings }: SettingsReading): Promise<string[]> {
  if (settings?.commitMessage !== DEFAULT_COMMIT_MESSAGE) return [];
  const warning = await subjectWarning(root, await filesOfRepository(root));
  return warning ? [warning] : [];
}

async function settingsFindings(root: string, reading: SettingsReading): Promise<DiagnosisFields> {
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

async function backlogFindings(
  root: string,
  dir: string,
  { basics }: SettingsReading,
): Promise<DiagnosisFields> {
  const backlog = await readBacklog(root, { dir: await realpath(dir), task: WHOLE_BACKLOG }, basics);
  const { path, format, stories } = backlog;
  const open = stories.filter(({ status }) => status.state === 'open');
  await pinOtherRepositories(root, backlog, new Set(open.map(({ id }) => id)));
  return {
    summary: `${path} (${format}), with ${count(stories.length, 'story', 'stories')}, ${open.length} open`,
    facts: { format, stories: stories.length, open: open.length },
    warnings: placedWarnings(backlog),
  };
}
