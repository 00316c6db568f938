import { REPOSITORY, type Routes } from './route.ts';
import { Failure, found } from './state.ts';

export const REPOSITORY_ROUTES: Routes = {
  'GET /user': ({ login }) => ({ login }),
  'GET ~': ({ state: { methods } }) => ({
    full_name: REPOSITORY,
    owner: { login: 'owner' },
    allow_merge_commit: methods.includes('merge'),
    allow_rebase_merge: methods.includes('rebase'),
    allow_squash_merge: methods.includes('squash'),
  }),
  'GET ~/collaborators/{username}/permission': ({ state, params }) => ({
    permission: found(state.permissions[params.username!]),
  }),
  'GET ~/git/ref/{ref}': ({ state, params }) => ({
    object: { sha: found(state.branch(params.ref!.replace(/^heads\//, ''))) },
  }),
  'GET ~/branches/{branch}': ({ state, params }) => ({
    commit: { sha: found(state.branch(params.branch!)) },
  }),

  'POST ~/statuses/{sha}': ({ state, params, body }) => {
    const status = { id: state.nextId(), ...body };
    state.statuses.push({ sha: params.sha!, status });
    return status;
  },
  'GET ~/commits/{ref}/status': ({ state, params }) => {
    const all = state.statuses.filter(({ sha }) => sha === params.ref);
    const statuses = [...new Map(all.map(({ status }) => [status.context, status])).values()];
    const has = (...states: string[]) => statuses.some((status) => states.includes(status.state));
    const whole = has('failure', 'error')
      ? 'failure'
      : has('pending') || !has('success')
        ? 'pending'
        : 'success';
    return { state: whole, total_count: statuses.length, statuses };
  },
  'GET ~/commits/{ref}/check-runs': ({ state, params }) => {
    const all = state.checkRuns.filter(({ head_sha }) => head_sha === params.ref);
    const latest = [...new Map(all.map((run) => [`${run.check_suite.id} ${run.name}`, run])).values()];
    return { total_count: latest.length, check_runs: latest };
  },
  'GET ~/check-runs/{check_run_id}': ({ state, params }) =>
    found(state.checkRuns.find(({ id }) => String(id) === params.check_run_id)),
  'GET ~/actions/runs': ({ state, query }) => {
    const runs = state.workflowRuns.filter(({ head_sha }) => head_sha === query.get('head_sha'));
    return { total_count: runs.length, workflow_runs: runs };
  },
  'GET ~/actions/jobs/{job_id}/logs': ({ state, params }) => {
    found(state.logs.get(Number(params.job_id)));
    throw new Failure(302, 'Found', { location: `${state.url}/logs/${params.job_id}` });
  },
};
