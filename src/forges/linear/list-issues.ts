// A query costs the product of its nested lists' sizes, so those are short, and one that overflows is read by itself.
import QuickLRU from 'quick-lru';
import { z } from 'zod';
import { priorityOfWords } from '../../domain/priority.ts';
import type { Issue } from '../types.ts';
import { LinearLogin, OUTSIDER } from './accounts.ts';
import { type LinearApi, linearNodes, type LinearPage, linearPage, PAGE_INFO, pageOfIssue } from './api.ts';

export const CLOSED_STATES = ['completed', 'canceled', 'duplicate'];

const PRIORITIES = ['', 'urgent', 'high', 'medium', 'low'];
const LINKED = 'identifier state { type }';
const LISTS = {
  inverseRelations: `nodes { type issue { ${LINKED} } } ${PAGE_INFO}`,
  children: `nodes { ${LINKED} } ${PAGE_INFO}`,
};
const ISSUES = `query Issues($team: String!, $label: String!, $closed: [String!]!, $after: String) {
  issues(first: 50, after: $after, filter: {
    team: { key: { eqIgnoreCase: $team } }
    labels: { some: { name: { eqIgnoreCase: $label } } }
    state: { type: { nin: $closed } }
  }) {
    nodes {
      id identifier number title description priority updatedAt
      creator { displayName } botActor { type } externalUserCreator { id } asksExternalUserRequester { id }
      parent { identifier }
      labels(first: 2, filter: { name: { eqIgnoreCase: $label } }) { nodes { id } }
      firstComment: comments(first: 1) { nodes { id } }
      lastComment: comments(last: 1) { nodes { id } }
      inverseRelations(first: 10) { ${LISTS.inverseRelations} }
      children(first: 10) { ${LISTS.children} }
    }
    ${PAGE_INFO}
  }
}`;
const HISTORY = `query History($id: String!, $after: String) {
  issue(id: $id) {
    page: history(first: 100, after: $after) { nodes { updatedAt addedLabelIds actor { displayName } } ${PAGE_INFO} }
  }
}`;

const Time = z.iso.datetime({ offset: true }).transform(Date.parse);
const Ids = linearNodes(z.object({ id: z.string() }).transform(({ id }) => id));
const Linked = z.object({ identifier: z.string(), state: z.object({ type: z.string() }) });
const Relation = z.object({ type: z.string(), issue: Linked });
const Change = z.object({
  updatedAt: Time,
  addedLabelIds: z.array(z.string()).nullable(),
  actor: LinearLogin,
});
const Listed = z.object({
  id: z.string(),
  identifier: z.string(),
  number: z.number(),
  title: z.string(),
  description: z.string().nullable(),
  priority: z.number(),
  updatedAt: Time,
  creator: LinearLogin,
  botActor: z.object({}).nullable(),
  externalUserCreator: z.object({}).nullable(),
  asksExternalUserRequester: z.object({}).nullable(),
  parent: z.object({ identifier: z.string() }).nullable(),
  labels: Ids,
  firstComment: Ids,
  lastComment: Ids,
  inverseRelations: linearPage(Relation),
  children: linearPage(Linked),
});
type Listed = z.infer<typeof Listed>;
const Issues = z.object({ issues: linearPage(Listed) }).transform(({ issues }) => issues);

/** An issue's history may be written a little after the change itself. */
const SETTLING_MS = 10_000;
/** By an issue's UUID, its labels and the time of its last change. */
const labellings = new QuickLRU<string, Pick<Issue, 'labelled'>>({ maxSize: 5000 });

export async function listLinearIssues(api: LinearApi, team: string, label: string): Promise<Issue[]> {
  const listed = await api.list(ISSUES, { team, label, closed: CLOSED_STATES }, Issues);
  const issues: Issue[] = [];
  for (const issue of listed.sort((a, b) => a.number - b.number)) {
    const relations = await wholeList(api, issue, 'inverseRelations', issue.inverseRelations, Relation);
    const isFromOutside = issue.botActor ?? issue.externalUserCreator ?? issue.asksExternalUserRequester;
    issues.push({
      id: issue.identifier,
      title: issue.title,
      body: issue.description ?? '',
      author: isFromOutside ? OUTSIDER : issue.creator,
      ...(await labellingOf(api, issue)),
      changedAt: issue.updatedAt,
      // The schema does not say at which end of the list the newest comment is.
      version: [issue.updatedAt, ...issue.firstComment, ...issue.lastComment].join(' '),
      blockers: openAmong(
        relations.filter(({ type }) => type === 'blocks').map((relation) => relation.issue),
      ),
      parent: issue.parent?.identifier,
      children: openAmong(await wholeList(api, issue, 'children', issue.children, Linked)),
      priority: priorityOfWords(PRIORITIES[issue.priority] ?? ''),
    });
  }
  return issues;
}

async function wholeList<Node>(
  api: LinearApi,
  { id }: Listed,
  list: keyof typeof LISTS,
  first: LinearPage<Node>,
  node: z.ZodType<Node>,
): Promise<Node[]> {
  if (!first.pageInfo.hasNextPage) return first.nodes;
  const query = `query Links($id: String!, $after: String) {
    issue(id: $id) { page: ${list}(first: 100, after: $after) { ${LISTS[list]} } }
  }`;
  return api.list(query, { id }, pageOfIssue(node));
}

/** A label that the issue has had from the start is not in its history. */
async function labellingOf(
  api: LinearApi,
  { id, labels, updatedAt }: Listed,
): Promise<Pick<Issue, 'labelled'>> {
  const key = [id, ...labels, updatedAt].join(' ');
  const known = labellings.get(key);
  if (known) return known;
  const [last] = (await api.list(HISTORY, { id }, pageOfIssue(Change)))
    .filter(({ addedLabelIds }) => addedLabelIds?.some((added) => labels.includes(added)))
    .sort((a, b) => b.updatedAt - a.updatedAt);
  const labelling = last ? { labelled: { by: last.actor, at: last.updatedAt } } : {};
  if (Date.now() - updatedAt > SETTLING_MS) labellings.set(key, labelling);
  return labelling;
}

function openAmong(issues: z.infer<typeof Linked>[]): string[] {
  return issues
    .filter(({ state }) => !CLOSED_STATES.includes(state.type))
    .map(({ identifier }) => identifier);
}
