// People go by their display names, which are unique in a workspace.
import { z } from 'zod';
import { type LinearApi, linearNodes } from './api.ts';

/** An integration, or someone who writes through one, such as from Slack or by mail. */
export const OUTSIDER = '(an integration)';

export const LinearLogin = z
  .object({ displayName: z.string() })
  .nullable()
  .transform((user) => user?.displayName ?? OUTSIDER);

const USERS = `query Users($login: String!, $team: String!) {
  users(first: 2, filter: { displayName: { eq: $login } }) {
    nodes { active app guest teams(first: 1, filter: { key: { eqIgnoreCase: $team } }) { nodes { id } } }
  }
}`;
const Users = z.object({
  users: linearNodes(
    z.object({ active: z.boolean(), app: z.boolean(), guest: z.boolean(), teams: linearNodes(z.object({})) }),
  ),
});

/** A full member of the workspace, or a guest who is in the team. */
export async function isLinearWriter(api: LinearApi, team: string, login: string): Promise<boolean> {
  if (login === OUTSIDER) return false;
  const { users } = await api.send(USERS, { login, team }, Users);
  return (
    users.length > 0 &&
    users.every(({ active, app, guest, teams }) => active && !app && (!guest || teams.length > 0))
  );
}

export async function linearViewer(api: LinearApi): Promise<string> {
  return (await api.send('query Viewer { viewer { displayName } }', {}, z.object({ viewer: LinearLogin })))
    .viewer;
}
