import { z } from 'zod';
import { CI_LOG_BYTES, readJobLog } from '../common/job-log.ts';
import { OptionalText } from '../common/replies.ts';
import { type RepositoryApi, unlessRefused } from '../common/repository-api.ts';
import type { CiResult } from '../types.ts';

const CheckRun = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: OptionalText,
  html_url: OptionalText,
  app: z.object({ slug: z.string().optional() }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z.object({ title: OptionalText, summary: OptionalText, text: OptionalText }),
});
type CheckRun = z.infer<typeof CheckRun>;
const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform((page) => page.check_runs);

const Status = z.object({
  context: z.string(),
  state: z.string(),
  description: OptionalText,
  target_url: OptionalText,
});
/** The state of the whole is left out: it is `pending` when there are no statuses at all. */
const Statuses = z.object({ statuses: z.array(Status) }).transform((page) => page.statuses);

const WorkflowRuns = z
  .object({
    workflow_runs: z.array(
      z.object({ workflow_id: z.number(), event: z.string(), check_suite_id: z.number().optional() }),
    ),
  })
  .transform((page) => page.workflow_runs);

const STATES: Partial<Record<string, CiResult['state']>> = {
  success: 'green',
  neutral: 'green',
  skipped: 'green',
  failure: 'red',
  error: 'red',
  timed_out: 'red',
  startup_failure: 'red',
};

export async function githubCiResults(api: RepositoryApi, commit: string): Promise<CiResult[]> {
  const path = `${api.repo}/commits/${commit}`;
  const runs = await api.http.list(`${path}/check-runs?filter=latest&per_page=100`, CheckRuns);
  const statuses = (await api.http.findList(`${path}/status?per_page=100`, Statuses)) ?? [];
  return [
    ...(await withoutSuperseded(api, commit, runs)).map((run) => ({
      name: run.name,
      state: (run.status === 'completed' && STATES[run.conclusion]) || 'pending',
      summary: run.output.title || run.conclusion || run.status,
      ...(run.html_url && { url: run.html_url }),
      job: String(run.id),
    })),
    ...statuses.map(({ context, state, description, target_url }) => ({
      name: context,
      state: STATES[state] ?? 'pending',
      summary: description,
      ...(target_url && { url: target_url }),
    })),
  ];
}

export async function githubCiLog(api: RepositoryApi, { job }: CiResult): Promise<string | undefined> {
  const run = job === undefined ? undefined : await api.http.find(`${api.repo}/check-runs/${job}`, CheckRun);
  if (!run) return undefined;
  // An Actions job has the id of its check run.
  const log =
    run.app?.slug === 'github-actions'
      ? await readJobLog(api.http, `${api.repo}/actions/jobs/${run.id}/logs`)
      : undefined;
  const { summary, text } = run.output;
  return log ?? (`${summary}\n\n${text}`.trim().slice(-CI_LOG_BYTES) || undefined);
}

/**
 * `latest` holds only within a suite, and a workflow that starts again on the same commit has a new one. Names
 * cannot tell: two workflows may each have a job `test`, and the green one must not hide the red.
 */
async function withoutSuperseded(api: RepositoryApi, commit: string, runs: CheckRun[]): Promise<CheckRun[]> {
  if (new Set(runs.map(({ name }) => name)).size === runs.length) return runs;
  const path = `${api.repo}/actions/runs?head_sha=${commit}&per_page=100`;
  const workflows = (await unlessRefused(api.http.list(path, WorkflowRuns))) ?? [];
  const originOf = ({ check_suite: suite }: CheckRun): string => {
    const workflow = workflows.find(({ check_suite_id }) => check_suite_id === suite?.id);
    return workflow ? `${workflow.workflow_id} ${workflow.event}` : String(suite?.id);
  };
  const replaces = (later: CheckRun, run: CheckRun): boolean =>
    later.id > run.id &&
    later.name === run.name &&
    later.check_suite?.id !== run.check_suite?.id &&
    originOf(later) === originOf(run);
  return runs.filter((run) => !runs.some((later) => replaces(later, run)));
}
