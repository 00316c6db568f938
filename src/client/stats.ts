import { groupsOf, sumOfField } from '../domain/groups.ts';
import { count } from '../domain/text.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import {
  type CallFigures,
  type CheckFigures,
  type RejectionFigures,
  totalOfCalls,
  totalOfChecks,
  totalOfRejections,
} from '../evidence/step-figures.ts';
import { isoTime } from './report/status-json.ts';
import { findProject, type Where } from './runs/find-project.ts';
import { type MeasuredRun, measureRepository } from './stats/measured-runs.ts';
import { countStories, type StoryCounts, type StoryRecord } from './stats/story-records.ts';
import { hasUntimedAsks, type WaitStats, waitStats } from './stats/waits.ts';

/** The public JSON of `stats`. Fields may be added, never removed or renamed. */
export interface Stats {
  version: 1;
  runs: number;
  stories: StoryCounts;
  usage: Usage;
  /** Null until a run that has ended has landed a story. */
  perStory: AverageStory | null;
  agents: AgentStats[];
  roles: RoleStats[];
  rejections: RejectionFigures[];
  checks: CheckFigures[];
  waits: WaitStats[];
  /** Oldest first. */
  history: RunStats[];
  /** What the figures leave out, in sentences. */
  notMeasured: string[];
}

export interface RoleStats {
  role: string;
  /** Those for which it made a call, other than for a revision. */
  stories: StoryCounts;
  usage: Usage;
  /** The time of its calls. */
  ms: number;
}

export interface AgentStats extends RoleStats {
  agent: string;
  /** Null if the settings left it to the agent. */
  model: string | null;
}

export interface RunStats {
  id: string;
  branch: string;
  startedAt: string | null;
  /** Without the time in which everything waited. Null while the run is open. */
  ms: number | null;
  landed: number;
  parked: number;
  usage: Usage;
  promptBytes: number | null;
}

export interface Estimate {
  calls: number;
  /** Null if any earlier call's cost was not reported. */
  costUsd: number | null;
  ms: number;
  /** What it rests on. */
  basis: { runs: number; stories: number };
}

export interface AverageStory extends Estimate {
  /** Of those runs that recorded it. Null if none did. */
  promptBytes: number | null;
}

const LATEST_RUNS = 10;

/** Outcomes and cost across the repository's runs. It reads the home and git, and needs no server. */
export async function readStats(where: Where): Promise<Stats> {
  const { runs, records } = await measureRepository(await findProject(where));
  const figures = runs.map((run) => run.figures);
  const calls = figures.flatMap((each) => each.calls);
  const history = runs.map(runStats);
  return {
    version: 1,
    runs: runs.length,
    stories: countStories(records),
    usage: totalUsage(history),
    perStory: averageStory(history),
    agents: groupsOf(calls, ({ agent, role }) => [agent, role]).map((group) => agentStats(group, records)),
    roles: groupsOf(calls, ({ role }) => role).map((group) => roleStats(group, records)),
    rejections: totalOfRejections(figures.flatMap(({ rejections }) => rejections)),
    checks: totalOfChecks(figures.flatMap(({ checks }) => checks)),
    waits: waitStats(runs.flatMap(({ finalView }) => finalView ?? [])),
    history,
    notMeasured: gapsIn(runs),
  };
}

export function estimateFor({ perStory }: Stats, stories: number): Estimate | undefined {
  if (!perStory) return undefined;
  const { calls, costUsd, ms, basis } = perStory;
  const cost = costUsd === null ? null : costUsd * stories;
  return { calls: Math.round(calls * stories), costUsd: cost, ms: Math.round(ms * stories), basis };
}

/** Divides all that the latest runs used, on reviews and failed stories too, by the stories that they landed. */
function averageStory(history: RunStats[]): AverageStory | null {
  const runs = history
    .flatMap(({ ms, ...run }) => (ms !== null && run.landed > 0 ? [{ ms, ...run }] : []))
    .slice(-LATEST_RUNS);
  if (runs.length === 0) return null;
  const stories = sumOfField(runs, 'landed');
  const { calls, costUsd, unpricedCalls } = totalUsage(runs);
  const sized = runs.flatMap(({ promptBytes, landed }) =>
    promptBytes === null ? [] : [{ promptBytes, landed }],
  );
  return {
    calls: calls / stories,
    costUsd: costUsd === null || unpricedCalls > 0 ? null : costUsd / stories,
    ms: sumOfField(runs, 'ms') / stories,
    promptBytes:
      sized.length > 0 ? Math.round(sumOfField(sized, 'promptBytes') / sumOfField(sized, 'landed')) : null,
    basis: { runs: runs.length, stories },
  };
}

function runStats({ epoch, branch, startedAt, finalView, figures }: MeasuredRun): RunStats {
  const outcomes = figures.stories.map(({ work }) => work?.outcome);
  return {
    id: epoch,
    branch,
    startedAt: isoTime(startedAt),
    ms: finalView ? (finalView.endedAt ?? startedAt) - startedAt - (finalView.waited ?? 0) : null,
    landed: outcomes.filter((outcome) => outcome === 'landed').length,
    parked: outcomes.filter((outcome) => outcome === 'parked').length,
    usage: figures.usage,
    promptBytes: figures.promptBytes ?? null,
  };
}

function roleStats(calls: [CallFigures, ...CallFigures[]], records: StoryRecord[]): RoleStats {
  const [{ role }] = calls;
  const agents = new Set(calls.map(({ agent }) => agent));
  const own = records.filter(({ by }) => by.some((each) => each.role === role && agents.has(each.agent)));
  return { role, stories: countStories(own), ...totalOfCalls(calls) };
}

/** Steps name their agent by its label, which is `claude` or `claude (opus)`. */
function agentStats(calls: [CallFigures, ...CallFigures[]], records: StoryRecord[]): AgentStats {
  const label = calls[0].agent;
  const [, agent = label, model = null] = /^(.+?) \((.+)\)$/.exec(label) ?? [];
  return { agent, model, ...roleStats(calls, records) };
}

function totalUsage(runs: { usage: Usage }[]): Usage {
  return runs.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
}

function gapsIn(runs: MeasuredRun[]): string[] {
  const gaps: [MeasuredRun[], string][] = [
    [
      runs.filter(({ finalView }) => !finalView),
      'Parked stories, time and waits are not counted yet for RUNS still open.',
    ],
    [
      runs.filter(({ figures }) => !figures.hasSteps),
      'Agents, rejections and checks are missing for RUNS whose logs were removed.',
    ],
    [
      runs.filter(({ finalView }) => finalView && hasUntimedAsks(finalView)),
      'Waits for people are missing for RUNS that did not keep them all.',
    ],
  ];
  return gaps.flatMap(([own, text]) =>
    own.length > 0 ? text.replace('RUNS', count(own.length, 'run')) : [],
  );
}
