import QuickLRU from 'quick-lru';
import { priorityOfWords } from '../../domain/priority.ts';
import { fitBody, fitTitle } from '../text-limits.ts';
import type { Issue, IssueDraft, Tracker } from '../types.ts';
import { IssueReply } from './replies.ts';
import { encodeSegments, isSameName, type RepositoryApi } from './repository-api.ts';

export const NEW_LABEL = { color: '0e8a9a', description: 'For Tidemill to work on' };

/** Times are whole seconds, so an issue that has just changed can change again and keep its version. */
const SETTLING_MS = 5000;

/** For the query of a list of issues. Empty for a label with a comma, which would make two labels of it. */
export function labelFilter(label: string): string {
  return label.includes(',') ? '' : `&labels=${encodeURIComponent(label)}`;
}

/** Oldest first. A forge's own filters let pull requests through, or everything if it does not know the label. */
export function labelledIssues<T extends IssueReply>(listed: T[], label: string): T[] {
  // An issue is on two pages if another is filed between them.
  return [...new Map(listed.map((issue) => [issue.number, issue])).values()]
    .filter((issue) => !issue.pull_request && issue.labels.some((name) => isSameName(name, label)))
    .sort((a, b) => a.number - b.number);
}

export function issueBasics(issue: IssueReply): Omit<Issue, 'changedAt' | 'blockers' | 'children'> {
  const priorities = issue.labels.flatMap((label) => priorityOfLabel(label) ?? []);
  return {
    id: String(issue.number),
    title: issue.title,
    body: issue.body,
    author: issue.user,
    version: versionOf(issue),
    ...(priorities.length > 0 && { priority: Math.min(...priorities) }),
  };
}

/** Reads again only when the issue has changed, so that an idle poll costs few requests. */
export function cachedByVersion<T>(
  read: (issue: IssueReply) => Promise<T>,
): (issue: IssueReply) => Promise<T> {
  const cache = new QuickLRU<number, { version: string; value: T }>({ maxSize: 5000 });
  return async (issue) => {
    const version = versionOf(issue);
    const known = cache.get(issue.number);
    if (known?.version === version) return known.value;
    const isSettled = Date.now() - issue.updated_at > SETTLING_MS;
    const value = await read(issue);
    if (isSettled) cache.set(issue.number, { version, value });
    return value;
  };
}

export function issueReference(id: string): string {
  return id.includes('#') ? id : `#${id}`;
}

/** The repository and number in an id such as `7` or `acme/api#7`. */
export function locateIssue(id: string, ownRepository: string): { repository: string; number: number } {
  const [number = '', repository = ''] = id.split('#').reverse();
  return { repository: repository || ownRepository, number: Number(number) };
}

export async function issueState(
  { http, location }: RepositoryApi,
  id: string,
): ReturnType<Tracker['stateOf']> {
  if (!/^(\w[\w.-]*\/[\w.-]+#)?\d{1,9}$/.test(id)) return undefined;
  const { repository, number } = locateIssue(id, location.repository);
  const path = `repos/${encodeSegments(repository)}/issues/${number}`;
  // GitHub answers 410 for one that was deleted.
  const reply = await http.send({ method: 'GET', path, expected: [403, 404, 410] });
  if (reply.status !== 200) return undefined;
  return http.parse(reply, IssueReply).state === 'open' ? 'open' : 'closed';
}

/** Files the draft's text, with no label and no blockers yet, and gives the issue's number. */
export async function postIssue({ http, repo }: RepositoryApi, draft: IssueDraft): Promise<number> {
  const body = { title: fitTitle(draft.title), body: fitBody(draft.body) };
  return http.parse(await http.send({ method: 'POST', path: `${repo}/issues`, body }), IssueReply).number;
}

/** One that is closed already stays as it is. `fields` are sent along. */
export async function closeIssue(
  { http, repo }: RepositoryApi,
  id: string,
  fields: object = {},
): Promise<void> {
  const path = `${repo}/issues/${id}`;
  if ((await http.get(path, IssueReply)).state === 'open')
    await http.send({ method: 'PATCH', path, body: { state: 'closed', ...fields } });
}

/** A bare word such as `core` or `blocker` often means something else, so it needs `priority` beside it. */
function priorityOfLabel(label: string): number | undefined {
  const words = label.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const rest = words.filter((word) => !/^(priority|prio|pri)$/.test(word)).join(' ');
  const isNamed = rest !== words.join(' ');
  if (isNamed && /^\d$/.test(rest)) return Number(rest);
  return isNamed || /^p\d\b|^(urgent|critical)$/.test(rest) ? priorityOfWords(rest) : undefined;
}

function versionOf({ updated_at, comments }: IssueReply): string {
  return `${updated_at} ${comments}`;
}
