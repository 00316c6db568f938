import { ROLES } from '../domain/agent-reply.ts';
import type { KeyPath } from './document.ts';
import type { WrittenPanel } from './resolve.ts';
import { keyNameOf, type Problem } from './schema-errors.ts';
import type { WrittenSettings } from './schema.ts';

/** Settings that are each well formed, but make no sense together. */
export function conflictsIn(written: WrittenSettings): Problem[] {
  return [
    ...unnamedAgent(written),
    ...nothingJudges(written),
    ...stageConflicts(written),
    ...trackerConflicts(written),
    ...Object.entries(written.roles).flatMap(([role, panel]) => tooFewVoters(panel, ['roles', role])),
    ...written.stages.flatMap(({ agent }, index) => tooFewVoters(agent, ['stages', index, 'agent'])),
  ];
}

function unnamedAgent({ agent }: WrittenSettings): Problem[] {
  if ('use' in agent || 'command' in agent) return [];
  const remedy = 'Add `use: claude`, or `command: [program, argument]`.';
  return [{ path: ['agent'], cause: 'agent does not say which agent to run.', remedy }];
}

function nothingJudges({ checks, steps }: WrittenSettings): Problem[] {
  if (checks.length > 0 || steps.includes('qa')) return [];
  const cause = 'With no checks and no qa step, nothing would judge a story.';
  return [{ path: ['checks'], cause, remedy: 'Add a check, or add qa to steps.' }];
}

function stageConflicts({ stages }: WrittenSettings): Problem[] {
  const taken = new Set<string>(ROLES);
  const problems: Problem[] = [];
  for (const [index, { name, kind, agent }] of stages.entries()) {
    if (taken.has(name.toLowerCase())) {
      const cause = `A role or another stage is already called "${name}".`;
      problems.push({ path: ['stages', index, 'name'], cause, remedy: 'Give this stage a name of its own.' });
    }
    taken.add(name.toLowerCase());
    if (kind === 'write' && agent && (agent.panel.length > 1 || 'confirm' in agent)) {
      const cause = `The stage "${name}" writes, and only judges can be a panel.`;
      problems.push({ path: ['stages', index, 'agent'], cause, remedy: 'Name one agent.' });
    }
  }
  return problems;
}

function trackerConflicts({ tracker, backlog }: WrittenSettings): Problem[] {
  if (!tracker) return [];
  const { use, command, team, url } = tracker;
  const problems: Problem[] = [];
  const add = (key: string, cause: string, remedy: string): void => {
    problems.push({ path: ['tracker', key], cause, remedy });
  };
  if (use && command) add('command', 'tracker has both use and command.', 'Remove one of them.');
  else if (use === 'linear' && !team) add('use', 'Linear needs a team.', 'Add its key, as in `team: ENG`.');
  else if (use !== 'linear' && (team ?? url)) {
    const key = team ? 'team' : 'url';
    add(key, `tracker.${key} is only for Linear.`, 'Add `use: linear`, or remove it.');
  }
  if (!command && tracker.env.length > 0)
    add('env', 'tracker.env is only for a program.', 'Add `command`, or remove it.');
  if (backlog !== undefined) {
    const remedy = 'Remove one of them. A file that is named on the command line still runs.';
    problems.push({
      path: ['backlog'],
      cause: 'Both backlog and tracker say where the stories are.',
      remedy,
    });
  }
  return problems;
}

function tooFewVoters(written: WrittenPanel | undefined, path: KeyPath): Problem[] {
  if (typeof written?.join !== 'number' || written.join <= written.panel.length) return [];
  const cause = `${keyNameOf(path)} needs ${written.join} votes from a panel of ${written.panel.length}.`;
  return [{ path: [...path, 'join'], cause, remedy: 'Lower join, or add agents to the panel.' }];
}
