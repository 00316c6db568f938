import type { Json } from './description.ts';
import { type Call, REPOSITORY, type Routes } from './route.ts';
import { found, now, type State, type StoredIssue } from './state.ts';

const issueOf = ({ state, params }: Call) => state.issue(params.issue_number!);
const withId = (state: State, id: number) => found(state.issues.find((issue) => issue.id === id));
const labelsOf = (names: Iterable<string>) => [...names].map((name) => ({ name }));

export const ISSUE_ROUTES: Routes = {
  'GET ~/issues': ({ state, query }) =>
    inState(state.issues, query)
      .filter((issue) => (query.get('labels')?.split(',') ?? []).every((name) => issue.labels.includes(name)))
      .map((issue) => showIssue(state, issue)),
  'POST ~/issues': ({ state, body, login }) => {
    const issue = state.addIssue(body.title, body.body, login);
    if (state.permissions[login] !== 'read') addLabels(state, issue, login, body.labels ?? []);
    return showIssue(state, issue);
  },
  'GET ~/issues/{issue_number}': (call) => showIssue(call.state, issueOf(call)),
  'PATCH ~/issues/{issue_number}': (call) => {
    call.state.edit(issueOf(call), call.login, call.body);
    return showIssue(call.state, issueOf(call));
  },
  'GET ~/issues/{issue_number}/events': (call) => issueOf(call).events,

  'GET ~/issues/{issue_number}/comments': (call) => issueOf(call).comments,
  'POST ~/issues/{issue_number}/comments': (call) => {
    const comment = { id: call.state.nextId(), user: { login: call.login }, body: call.body.body };
    issueOf(call).comments.push(comment);
    issueOf(call).updated_at = now();
    return comment;
  },
  'PATCH ~/issues/comments/{comment_id}': ({ state, params, body }) => {
    const comments = state.issues.flatMap((issue) => issue.comments);
    return Object.assign(found(comments.find(({ id }) => String(id) === params.comment_id)), body);
  },

  'GET ~/labels': ({ state }) => labelsOf(state.labels),
  'GET ~/labels/{name}': ({ state, params }) =>
    found(labelsOf(state.labels).find(({ name }) => name === params.name)),
  'POST ~/labels': ({ state, body }) => {
    state.labels.add(body.name);
    return body;
  },
  'POST ~/issues/{issue_number}/labels': (call) => {
    addLabels(call.state, issueOf(call), call.login, call.body.labels);
    return labelsOf(issueOf(call).labels);
  },
  'DELETE ~/issues/{issue_number}/labels/{name}': (call) => {
    const [issue, { name }] = [issueOf(call), call.params];
    issue.labels = issue.labels.filter((label) => label !== name);
    call.state.addEvent(issue, call.login, 'unlabeled', { label: { name } });
    return labelsOf(issue.labels);
  },

  'GET ~/issues/{issue_number}/dependencies/blocked_by': (call) =>
    issueOf(call).blockers.map((number) => showIssue(call.state, call.state.issue(number))),
  'POST ~/issues/{issue_number}/dependencies/blocked_by': (call) => {
    issueOf(call).blockers.push(withId(call.state, call.body.issue_id).number);
    return showIssue(call.state, issueOf(call));
  },
  'GET ~/issues/{issue_number}/sub_issues': (call) =>
    childrenOf(call.state, issueOf(call)).map((child) => showIssue(call.state, child)),
  'POST ~/issues/{issue_number}/sub_issues': (call) => {
    withId(call.state, call.body.sub_issue_id).parent = issueOf(call).number;
    return showIssue(call.state, issueOf(call));
  },
};

/** Newest first. */
export function inState(issues: StoredIssue[], query: URLSearchParams) {
  return issues.filter(({ state }) => ['all', state].includes(query.get('state') ?? 'open')).reverse();
}

function addLabels(state: State, issue: StoredIssue, login: string, names: string[]) {
  for (const name of names.filter((label) => !issue.labels.includes(label))) {
    state.labels.add(name);
    issue.labels.push(name);
    state.addEvent(issue, login, 'labeled', { label: { name } });
  }
}

function childrenOf(state: State, { number }: StoredIssue) {
  return state.issues.filter(({ parent }) => parent === number);
}

function showIssue(state: State, issue: StoredIssue): Json {
  const { id, number, title, body, user, state_reason, created_at, updated_at, parent, blockers } = issue;
  const urlOf = (other: number) => `${state.url}/repos/${REPOSITORY}/issues/${other}`;
  const children = childrenOf(state, issue);
  return {
    ...{ id, number, title, body, user, state: issue.state, state_reason, created_at, updated_at },
    url: urlOf(number),
    labels: labelsOf(issue.labels),
    comments: issue.comments.length,
    pull_request: issue.pull && {},
    parent_issue_url: parent && urlOf(parent),
    sub_issues_summary: {
      total: children.length,
      completed: children.filter((child) => child.state === 'closed').length,
    },
    issue_dependencies_summary: {
      total_blocked_by: blockers.length,
      blocked_by: blockers.filter((blocker) => state.issue(blocker).state === 'open').length,
    },
  };
}
