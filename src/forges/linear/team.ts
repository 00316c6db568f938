import { z } from 'zod';
import { Refusal } from '../../domain/refusal.ts';
import { type LinearApi, linearNodes } from './api.ts';

export interface LinearTeam {
  id: string;
  /** The first of its states that count as completed. */
  completed: string | undefined;
  /** The label's UUID, if the team or the workspace has it. */
  label: string | undefined;
}

const TEAM = `query Team($team: String!, $label: String!) {
  teams(first: 1, filter: { key: { eqIgnoreCase: $team } }) {
    nodes { id states(first: 50, filter: { type: { eq: "completed" } }) { nodes { id position } } }
  }
  issueLabels(first: 100, filter: { name: { eqIgnoreCase: $label } }) { nodes { id team { id } } }
}`;
const Team = z.object({
  teams: linearNodes(
    z.object({ id: z.string(), states: linearNodes(z.object({ id: z.string(), position: z.number() })) }),
  ),
  issueLabels: linearNodes(z.object({ id: z.string(), team: z.object({ id: z.string() }).nullable() })),
});

export async function readLinearTeam(api: LinearApi, key: string, label: string): Promise<LinearTeam> {
  const { teams, issueLabels } = await api.send(TEAM, { team: key, label }, Team);
  const [team] = teams;
  if (!team)
    throw new Refusal({
      cause: `Linear has no team ${key}, or does not show it to this key.`,
      remedy: "Set tracker.team to what stands before the dash in the team's issues, as in ENG-12.",
    });
  return {
    id: team.id,
    completed: team.states.sort((a, b) => a.position - b.position)[0]?.id,
    label: issueLabels.find((each) => (each.team?.id ?? team.id) === team.id)?.id,
  };
}
