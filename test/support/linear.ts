// A stand-in for Linear on loopback: its schema, with resolvers of our own. A query that is invalid or too costly fails.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { linearSchema } from './linear-schema.ts';

export const LINEAR_KEY = 'lin_api_for_tests';
const MOST_POINTS = 10_000;

const COMPARATORS = {
  eq: (value, wanted) => value === wanted,
  eqIgnoreCase: (value, wanted) => value.toLowerCase() === wanted.toLowerCase(),
  nin: (value, wanted) => !wanted.includes(value),
  some: (list, wanted) => list({ first: Infinity }).nodes.some((node) => matches(node, wanted)),
};

function matches(value, filter) {
  return Object.entries(filter).every(
    ([key, wanted]) => COMPARATORS[key]?.(value, wanted) ?? matches(value[key], wanted),
  );
}

/** Newest first, which is not the order that Tidemill needs. */
const connection =
  (all: () => object[]) =>
  ({ filter = {}, first = 50, last = 0, after = '0' }) => {
    const found = all()
      .filter((node) => matches(node, filter))
      .reverse();
    const end = Number(after) + first;
    const nodes = last ? found.slice(-last) : found.slice(Number(after), end);
    return { nodes, pageInfo: { hasNextPage: end < found.length, endCursor: String(end) } };
  };

/** A tenth of a point for a field and one for an object, times the size of each list around it. */
function pointsOf({ selectionSet, arguments: args = [] }) {
  if (!selectionSet) return 0.1;
  const size = args.find(({ name }) => ['first', 'last'].includes(name.value))?.value.value ?? 1;
  return 1 + size * selectionSet.selections.reduce((sum, field) => sum + pointsOf(field), 0);
}

class LinearWorkspace {
  private clock = Date.now() - 86_400_000;
  readonly states = [
    { id: 'todo', type: 'unstarted', position: 0 },
    { id: 'done', type: 'completed', position: 1 },
    { id: 'released', type: 'completed', position: 2 },
  ];
  readonly team = { id: 'team', key: 'ENG', states: connection(() => this.states) };
  readonly labels = [{ id: 'theirs', name: 'tidemill', team: { id: 'another' } }];
  readonly users = Object.entries({
    member: {},
    guest: { guest: true },
    teamGuest: { guest: true },
    gone: { active: false },
    bot: { app: true },
  }).map(([displayName, more]) => ({
    ...{ displayName, active: true, app: false, guest: false, ...more },
    teams: connection(() => (displayName === 'teamGuest' ? [this.team] : [])),
  }));
  readonly issues = [];
  readonly comments = [];
  readonly operations: string[] = [];
  /** Answers the next request in place of the resolvers. */
  mishap?: { status: number; code: string; headers?: object };

  file(fields: object = {}, creator = 'member') {
    const number = this.issues.length + 1;
    const issue = {
      ...{ id: `uuid-${number}`, identifier: `ENG-${number}`, number, title: `Issue ${number}`, priority: 0 },
      ...{ team: this.team, state: this.states[0], creator: this.user(creator), updatedAt: this.now() },
      ...{ labelIds: [], changes: [], related: [], ...fields },
      labels: connection(() => this.labels.filter(({ id }) => issue.labelIds.includes(id))),
      history: connection(() => issue.changes),
      inverseRelations: connection(() => issue.related),
      children: connection(() => this.issues.filter(({ parent }) => parent === issue)),
      comments: connection(() => this.comments.filter(({ issueId }) => issueId === issue.id)),
    };
    this.issues.push(issue);
    return issue;
  }

  label(issue, by = 'member', addedLabelIds = ['theirs']) {
    issue.labelIds.push(...addedLabelIds);
    issue.updatedAt = this.now();
    issue.changes.push({ addedLabelIds, actor: this.user(by), updatedAt: issue.updatedAt });
    return issue;
  }

  comment(fields: object) {
    this.comments.push({
      id: `comment-${this.comments.length}`,
      createdAt: this.now(),
      user: this.user('member'),
      ...fields,
    });
  }

  resolvers() {
    const issue = (id: string) => this.issues.find((each) => [each.id, each.identifier].includes(id));
    const done = (result: unknown) => ({ success: result !== null });
    return {
      viewer: this.user('member'),
      users: connection(() => this.users),
      teams: connection(() => [this.team]),
      issues: connection(() => this.issues),
      issueLabels: connection(() => this.labels),
      issue: ({ id }) => issue(id),
      issueCreate: ({ input }) => ({ issue: this.file(input) }),
      issueUpdate: ({ id, input: { addedLabelIds, stateId } }) =>
        done(
          stateId
            ? (issue(id).state = this.states.find((state) => state.id === stateId))
            : this.label(issue(id), 'member', addedLabelIds),
        ),
      issueLabelCreate: ({ input }) => {
        this.labels.push({ id: 'ours', name: input.name, team: { id: input.teamId } });
        return { issueLabel: this.labels.at(-1) };
      },
      issueRelationCreate: ({ input }) =>
        done(issue(input.relatedIssueId).related.push({ type: input.type, issue: issue(input.issueId) })),
      commentCreate: ({ input }) => done(this.comment(input)),
      commentUpdate: ({ id, input }) =>
        done(
          Object.assign(
            this.comments.find((each) => each.id === id),
            input,
          ),
        ),
    };
  }

  private user(name: string) {
    return this.users.find(({ displayName }) => displayName === name);
  }

  private now() {
    return new Date((this.clock += 5000)).toISOString();
  }
}

/** Gives a test file one server, and a way to put a new workspace on it. */
export function useLinear() {
  let workspace: LinearWorkspace;
  let server: http.Server;
  beforeAll(async () => {
    const { graphql, schema } = await linearSchema();
    server = http.createServer(async (request, response) => {
      const { query: source, variables: variableValues } = JSON.parse(await text(request));
      const [operation] = graphql.parse(source).definitions;
      workspace.operations.push(operation.name.value);
      const mishap =
        workspace.mishap ||
        (request.headers.authorization !== LINEAR_KEY && { status: 400, code: 'AUTHENTICATION_ERROR' }) ||
        (pointsOf(operation) > MOST_POINTS && { status: 400, code: 'TOO_COMPLEX' });
      workspace.mishap = undefined;
      const reply = mishap
        ? { errors: [{ message: mishap.code, extensions: { code: mishap.code } }] }
        : await graphql.graphql({ schema, source, variableValues, rootValue: workspace.resolvers() });
      response.writeHead(mishap ? mishap.status : 200, { ...mishap?.headers }).end(JSON.stringify(reply));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(() => void server.close().closeAllConnections());
  return () => ({
    linear: (workspace = new LinearWorkspace()),
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/graphql`,
  });
}
