import { z } from 'zod';
import { readJobLog } from '../common/job-log.ts';
import { OptionalText } from '../common/replies.ts';
import { encodeSegments, type RepositoryApi, unlessRefused } from '../common/repository-api.ts';
import type { CiResult } from '../types.ts';
import { giteaPages } from './api.ts';

const Status = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: OptionalText,
  target_url: OptionalText,
});
const Statuses = z.object({ statuses: z.array(Status).nullable() }).transform(({ statuses }) => statuses);
const Runs = z.object({ workflow_runs: z.array(z.object({ id: z.number() })) });
const Jobs = z.object({ jobs: z.array(z.object({ id: z.number(), html_url: z.string() })) });

const JOB_PAGE = /\/actions\/runs\/\d+\/jobs\/\d+$/;

export async function giteaCiResults(
  { http, repo, location }: RepositoryApi,
  commit: string,
): Promise<CiResult[]> {
  const results: CiResult[] = [];
  for await (const page of giteaPages(http, `${repo}/commits/${commit}/status`, Statuses)) {
    for (const status of page) {
      const { context, description, target_url: link } = status;
      results.push({
        name: context,
        state: stateOf(status),
        summary: description,
        // Actions gives only a path.
        ...(link && { url: link.startsWith('/') ? new URL(location.url).origin + link : link }),
        ...(JOB_PAGE.test(link) && { job: commit }),
      });
    }
  }
  return results;
}

/** The API finds a job only for the repository's owner, but a public repository offers anyone the download. */
export async function giteaCiLog(
  api: RepositoryApi,
  { job: commit, url }: CiResult,
): Promise<string | undefined> {
  const page = JOB_PAGE.exec(url ?? '')?.[0];
  if (!commit || !page) return undefined;
  const job = await unlessRefused(findJob(api, commit, page));
  const download = `${api.location.url.replace(/\/+$/, '')}/${encodeSegments(api.location.repository)}${page}/logs`;
  return readJobLog(api.http, job === undefined ? download : `${api.repo}/actions/jobs/${job}/logs`);
}

/** The numbers in the address of a job's page are not the ids that the API takes. */
async function findJob(
  { http, repo }: RepositoryApi,
  commit: string,
  page: string,
): Promise<number | undefined> {
  const { workflow_runs: runs } = await http.get(`${repo}/actions/runs?head_sha=${commit}&limit=50`, Runs);
  for (const run of runs) {
    const { jobs } = await http.get(`${repo}/actions/runs/${run.id}/jobs?limit=50`, Jobs);
    const job = jobs.find(({ html_url }) => html_url.endsWith(page));
    if (job) return job.id;
  }
  return undefined;
}

function stateOf({ status, description }: z.infer<typeof Status>): CiResult['state'] {
  if (status === 'success' || status === 'skipped') return 'green';
  // Actions reports a cancelled job as a failure.
  if (description === 'Has been cancelled') return 'pending';
  return ['failure', 'error', 'warning'].includes(status) ? 'red' : 'pending';
}
