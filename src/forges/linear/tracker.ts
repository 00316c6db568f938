import { z } from 'zod';
import { Refusal } from '../../domain/refusal.ts';
import type { TrackerSettings } from '../../domain/settings.ts';
import { fitBody, fitTitle } from '../text-limits.ts';
import type { IssueDraft, PostedComment, Tracker } from '../types.ts';
import { isLinearWriter, LinearLogin, linearViewer, OUTSIDER } from './accounts.ts';
import { LinearApi, linearNodes, PAGE_INFO, pageOfIssue } from './api.ts';
import { CLOSED_STATES, listLinearIssues } from './list-issues.ts';
import { readLinearTeam } from './team.ts';

type LinearSettings = Pick<Extract<TrackerSettings, { use: 'linear' }>, 'team' | 'label' | 'url'>;

// Unlike `issue(id:)`, a filter finds nothing without an error.
const FIND = `query Find($team: String!, $number: Float!) {
  issues(first: 1, includeArchived: true, filter: { team: { key: { eqIgnoreCase: $team } }, number: { eq: $number } }) {
    nodes { id archivedAt state { type } }
  }
}`;
const COMMENTS = `query Comments($id: String!, $after: String) {
  issue(id: $id) {
    page: comments(first: 100, after: $after) {
      nodes { id body createdAt user { displayName } botActor { type } externalUser { id } } ${PAGE_INFO}
    }
  }
}`;
const Found = z.object({
  issues: linearNodes(
    z.object({ id: z.string(), archivedAt: z.string().nullable(), state: z.object({ type: z.string() }) }),
  ),
});
const Comment = z.object({
  id: z.string(),
  body: z.string(),
  createdAt: z.string(),
  user: LinearLogin,
  botActor: z.object({}).nullable(),
  externalUser: z.object({}).nullable(),
});
const Done = z.object({ done: z.object({ success: z.literal(true) }) });
const NewLabel = z.object({ done: z.object({ issueLabel: z.object({ id: z.string() }) }) });
const NewIssue = z.object({
  done: z.object({ issue: z.object({ id: z.string(), identifier: z.string() }) }),
});

export function openLinear(settings: LinearSettings, home: string): Tracker {
  const { team, label, url } = settings;
  const api = new LinearApi(home, url);
  return {
    async issues() {
      const issues = await listLinearIssues(api, team, label);
      // A mistyped team must not pass for an empty backlog.
      if (issues.length === 0) await readLinearTeam(api, team, label);
      return issues;
    },
    stateOf: async (id) => (await findIssue(api, id))?.state,
    hasLabel: async () => (await readLinearTeam(api, team, label)).label !== undefined,
    create: (draft) => createIssue(api, settings, draft),
    async close(id) {
      const issue = await findIssue(api, id);
      if (issue?.state !== 'open') return;
      const { completed } = await readLinearTeam(api, team, label);
      if (!completed)
        throw new Refusal({ cause: `Linear's team ${team} has no state for completed issues.` });
      await update(api, 'issue', issue.uuid, { stateId: completed });
    },
    reference: (id) => id,
    ownLogin: () => linearViewer(api),
    canWrite: (login) => isLinearWriter(api, team, login),
    comments: (id) => listComments(api, id),
    async comment(id, body) {
      await create(api, 'comment', { issueId: await uuidOf(api, id), body: fitBody(body) }, 'success', Done);
    },
    editComment: (_, comment, body) => update(api, 'comment', comment, { body: fitBody(body) }),
  };
}

async function findIssue(
  api: LinearApi,
  id: string,
): Promise<{ uuid: string; state: 'open' | 'closed' } | undefined> {
  const [, team, number] = /^([A-Z\d]+)-(\d{1,9})$/i.exec(id) ?? [];
  const [issue] = team ? (await api.send(FIND, { team, number: Number(number) }, Found)).issues : [];
  return (
    issue && {
      uuid: issue.id,
      state: issue.archivedAt || CLOSED_STATES.includes(issue.state.type) ? 'closed' : 'open',
    }
  );
}

async function uuidOf(api: LinearApi, id: string): Promise<string> {
  const issue = await findIssue(api, id);
  if (!issue) throw new Refusal({ cause: `Linear has no issue ${id}.` });
  return issue.uuid;
}

async function listComments(api: LinearApi, id: string): Promise<PostedComment[]> {
  return (await api.list(COMMENTS, { id }, pageOfIssue(Comment)))
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt))
    .map(({ id, body, user, botActor, externalUser }) => ({
      id,
      body,
      author: (botActor ?? externalUser) ? OUTSIDER : user,
    }));
}

async function createIssue(
  api: LinearApi,
  { team: key, label: name }: LinearSettings,
  draft: IssueDraft,
): Promise<string> {
  const { id: teamId, label } = await readLinearTeam(api, key, name);
  const labelId =
    label ??
    (await create(api, 'issueLabel', { name, teamId }, 'issueLabel { id }', NewLabel)).done.issueLabel.id;
  const blockers: string[] = [];
  for (const blocker of draft.blockers) blockers.push(await uuidOf(api, blocker));
  const input = { teamId, title: fitTitle(draft.title), description: fitBody(draft.body) };
  const { issue } = (await create(api, 'issue', input, 'issue { id identifier }', NewIssue)).done;
  for (const issueId of blockers)
    await create(
      api,
      'issueRelation',
      { type: 'blocks', issueId, relatedIssueId: issue.id },
      'success',
      Done,
    );
  // The label comes last, or a run that watches could start the issue ahead of its blockers.
  await update(api, 'issue', issue.id, { addedLabelIds: [labelId] });
  return issue.identifier;
}

function create<Data>(
  api: LinearApi,
  entity: string,
  input: object,
  fields: string,
  data: z.ZodType<Data>,
): Promise<Data> {
  const query = `mutation Create($input: ${capitalised(entity)}CreateInput!) { done: ${entity}Create(input: $input) { ${fields} } }`;
  return api.send(query, { input }, data);
}

async function update(api: LinearApi, entity: string, id: string, input: object): Promise<void> {
  const query = `mutation Update($id: String!, $input: ${capitalised(entity)}UpdateInput!) {
    done: ${entity}Update(id: $id, input: $input) { success }
  }`;
  await api.send(query, { id, input }, Done);
}

function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
