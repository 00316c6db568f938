import { z } from 'zod';
import { AccountLogin } from '../common/replies.ts';
import { isSameName, type RepositoryApi, unlessRefused } from '../common/repository-api.ts';
import { repositoryThreads } from '../common/threads.ts';
import type { Threads } from '../types.ts';

const Permission = z.object({ permission: z.string() });
const Team = Permission.extend({ id: z.number(), units_map: z.record(z.string(), z.string()).nullish() });
const Role = z.object({ is_owner: z.boolean() });

const WRITING = ['owner', 'admin', 'write'];

export function giteaThreads(api: RepositoryApi): Threads {
  return repositoryThreads(api, {
    ownLogin: () => api.http.get('user', AccountLogin),
    canWrite: (login) => canWrite(api, login),
  });
}

/** Gitea has no one call that tells. Whoever cannot be shown to write does not. */
async function canWrite(api: RepositoryApi, login: string): Promise<boolean> {
  const { http, repo } = api;
  // Only an admin may ask this about others, and it leaves out what a team may do with the code alone.
  const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
  if (WRITING.includes((await unlessRefused(http.get(path, Permission)))?.permission ?? '')) return true;
  const assignees = await http.get(`${repo}/assignees`, z.array(AccountLogin));
  if (!assignees.some((assignee) => isSameName(assignee, login))) return false;

  // The assignees are those who write, and the members of teams that only read. A user's repository has no teams.
  const reply = await http.send({ method: 'GET', path: `${repo}/teams`, expected: [405] });
  const teams = reply.status === 405 ? [] : http.parse(reply, z.array(Team));
  const writing = teams.filter((team) => WRITING.includes(team.units_map?.['repo.code'] ?? team.permission));
  return writing.length === teams.length || isInTeam(api, login, writing);
}

/** A team shows its members only to them and to the owners. */
async function isInTeam(
  { http, location }: RepositoryApi,
  login: string,
  teams: { id: number }[],
): Promise<boolean> {
  const [name, organisation = ''] = [encodeURIComponent(login), location.repository.split('/')[0]];
  for (const { id } of teams)
    if (await unlessRefused(http.get(`teams/${id}/members/${name}`, AccountLogin))) return true;
  const role = await unlessRefused(http.get(`users/${name}/orgs/${organisation}/permissions`, Role));
  return role?.is_owner ?? false;
}
