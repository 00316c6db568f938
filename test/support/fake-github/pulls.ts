import type { Json } from './description.ts';
import { inState } from './issues.ts';
import { type Call, REPOSITORY, type Routes } from './route.ts';
import { Failure, found, now, type State, type StoredIssue, type StoredPull } from './state.ts';

const REVIEW_STATES: Json = {
  APPROVE: 'APPROVED',
  REQUEST_CHANGES: 'CHANGES_REQUESTED',
  COMMENT: 'COMMENTED',
};

const issueOf = ({ state, params }: Call) => state.issue(params.pull_number!);
const pullOf = (call: Call) => follow(call.state, issueOf(call));

export const PULL_ROUTES: Routes = {
  'GET ~/pulls': ({ state, query }) =>
    inState(state.issues, query)
      // A filter that names no owner is ignored.
      .filter(
        ({ pull }) =>
          pull && (!query.get('head')?.includes(':') || query.get('head') === `owner:${pull.branch}`),
      )
      .map((issue) => showListedPull(state, issue)),
  'POST ~/pulls': ({ state, body, login }) => {
    const branch = body.head.replace(/^owner:/, '');
    const head = state.branch(branch);
    if (!head || !state.branch(body.base)) throw new Failure(422, 'Validation Failed');
    if (state.issues.some((issue) => issue.state === 'open' && issue.pull?.branch === branch))
      throw new Failure(422, `A pull request already exists for owner:${branch}.`);
    if (state.git('rev-list', `${state.branch(body.base)}..${head}`) === '')
      throw new Failure(422, `No commits between ${body.base} and ${branch}`);
    const pull = { branch, base: body.base, head: '', draft: body.draft ?? false, reviews: [], comments: [] };
    return showPull(state, state.addIssue(body.title, body.body, login, pull));
  },
  'GET ~/pulls/{pull_number}': (call) => showPull(call.state, issueOf(call)),
  'PATCH ~/pulls/{pull_number}': (call) => {
    pullOf(call);
    call.state.edit(issueOf(call), call.login, call.body);
    return showPull(call.state, issueOf(call));
  },
  'PUT ~/pulls/{pull_number}/merge': merge,

  'GET ~/pulls/{pull_number}/reviews': (call) =>
    pullOf(call).reviews.filter((review) => isShown(review, call)),
  'GET ~/pulls/{pull_number}/comments': (call) => {
    const { reviews, comments } = pullOf(call);
    return comments.filter((comment) =>
      isShown(
        reviews.find(({ id }) => id === comment.pull_request_review_id),
        call,
      ),
    );
  },
  'POST ~/pulls/{pull_number}/reviews': (call) => {
    const { event, body, comments = [] } = call.body;
    const { base, head } = pullOf(call);
    const placed = comments.map((comment: Json) => {
      const diff = call.state.git('diff', `refs/heads/${base}...${head}`, '--', comment.path);
      return { ...comment, diff_hunk: diff.slice(diff.indexOf('@@')) };
    });
    return addReview(call, REVIEW_STATES[event] ?? 'PENDING', body, placed);
  },
  'POST ~/pulls/{pull_number}/comments/{comment_id}/replies': (call) => {
    const { comments } = pullOf(call);
    const first = found(
      comments.find(({ id, in_reply_to_id }) => String(id) === call.params.comment_id && !in_reply_to_id),
    );
    addReview(call, 'COMMENTED', '', [{ ...first, in_reply_to_id: first.id, body: call.body.body }]);
    return comments.at(-1);
  },
  'PUT ~/pulls/{pull_number}/reviews/{review_id}/dismissals': (call) =>
    Object.assign(found(pullOf(call).reviews.find(({ id }) => String(id) === call.params.review_id)), {
      state: 'DISMISSED',
    }),
};

function isShown(review: Json, { login }: Call) {
  return review.state !== 'PENDING' || review.user.login === login;
}

function addReview(call: Call, verdict: string, body: string, comments: Json[]) {
  const [pull, user] = [pullOf(call), { login: call.login }];
  const submitted_at = verdict === 'PENDING' ? undefined : now();
  const review = { id: call.state.nextId(), user, body, state: verdict, commit_id: pull.head, submitted_at };
  pull.reviews.push(review);
  for (const comment of comments)
    pull.comments.push({ ...comment, id: call.state.nextId(), user, pull_request_review_id: review.id });
  return review;
}

function merge(call: Call) {
  const { state, body, login } = call;
  const [issue, pull] = [issueOf(call), pullOf(call)];
  const method = body.merge_method ?? 'merge';
  state.beforeMerge?.();
  if (body.sha && body.sha !== pull.head)
    throw new Failure(409, 'Head branch was modified. Review and try the merge again.');
  const tree = mergedTree(state, pull);
  if (issue.state !== 'open' || !tree) throw new Failure(405, 'Pull Request is not mergeable');
  if (pull.draft) throw new Failure(405, 'Pull Request is still a draft');
  if (!state.methods.includes(method) || (method === 'merge' && state.needsLinearHistory))
    throw new Failure(
      405,
      `${method === 'merge' ? 'Merge commits' : `${method} merges`} are not allowed on this repository.`,
    );
  if (state.needsApproval && !pull.reviews.some((review) => review.state === 'APPROVED'))
    throw new Failure(405, 'At least 1 approving review is required by reviewers with write access.');

  const base = state.branch(pull.base)!;
  // A rebase is made as one commit too, with the messages of all.
  const messages = state.git('log', '--reverse', '--format=%B', `${base}..${pull.head}`);
  const [parents, message] =
    method === 'merge'
      ? [['-p', base, '-p', pull.head], `Merge pull request #${issue.number} from owner/${pull.branch}`]
      : [['-p', base], method === 'squash' ? `${issue.title} (#${issue.number})\n\n${messages}` : messages];
  const commit = state.git('commit-tree', tree, ...parents, '-m', message);
  state.git('update-ref', `refs/heads/${pull.base}`, commit, base);
  if (state.leavesMergesOpen) throw new Failure(503, 'Service Unavailable');
  pull.merge = { at: now(), commit };
  state.edit(issue, login, { state: 'closed' });
  for (const [, number] of (issue.body ?? '').matchAll(
    /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi,
  ))
    if (pull.base === 'main' && state.issues[Number(number) - 1])
      state.edit(state.issue(number!), login, { state: 'closed', state_reason: 'completed' });
  return { merged: true, sha: commit };
}

function mergedTree(state: State, { base, head }: StoredPull) {
  return state.tryGit('merge-tree', '--write-tree', `refs/heads/${base}`, head);
}

/** An open pull request's head is that of its branch. */
function follow(state: State, issue: StoredIssue) {
  const pull = found(issue.pull);
  const head = issue.state === 'open' && state.branch(pull.branch);
  if (head && head !== pull.head) {
    pull.head = head;
    state.git('update-ref', `refs/pull/${issue.number}/head`, head);
  }
  return pull;
}

function showListedPull(state: State, issue: StoredIssue) {
  const { id, number, title, body, user } = issue;
  const pull = follow(state, issue);
  return {
    ...{ id, number, title, body, user, state: issue.state, draft: pull.draft },
    html_url: `${state.url}/${REPOSITORY}/pull/${number}`,
    head: { ref: pull.branch, sha: pull.head },
    base: { ref: pull.base, sha: state.branch(pull.base) },
    merged_at: pull.merge?.at,
    // Until the merge, that of a trial.
    merge_commit_sha: pull.merge?.commit ?? 'f'.repeat(40),
  };
}

function showPull(state: State, issue: StoredIssue) {
  const listed = showListedPull(state, issue);
  const mergeable = issue.state === 'open' ? Boolean(mergedTree(state, issue.pull!)) : null;
  return { ...listed, merged: Boolean(listed.merged_at), mergeable };
}
