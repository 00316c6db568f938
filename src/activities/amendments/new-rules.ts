// The rules that an amendment leads to. Settings and prompts stay: only the backlog, the task and the base change.
import { differingStories, mergeBacklogs } from '../../backlog/index.ts';
import type { Amendment, RunMode } from '../../domain/amendments.ts';
import { describeFault, type Fault } from '../../domain/refusal.ts';
import {
  type BacklogTask,
  isNarrowed,
  type PinnedRepository,
  type Rules,
  WHOLE_BACKLOG,
} from '../../domain/rules.ts';
import { refuseUnrunnable } from '../../domain/story-graph.ts';
import { type Backlog, HOME_REPOSITORY, isTracked } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';
import { canTick } from '../../settings/rules/backlog.ts';
import { sameBacklog } from '../../settings/rules/backlog-source.ts';
import { collecting } from '../../settings/rules/collect-faults.ts';
import { loadCommittedBacklog } from '../../settings/rules/committed-backlog.ts';
import { withRepositoryNames } from '../../settings/rules/other-repositories.ts';
import {
  hashBacklogFiles,
  loadPinnedBacklog,
  refuseOtherRepositories,
  rereadBacklog,
} from '../../settings/rules/reread-backlog.ts';
import type { RunFiles } from '../run-files.ts';

interface NewRules {
  rules: Rules;
  warnings: string[];
}

/** A story's text is fixed once it has begun, and stays so until what it landed is accepted. */
export interface StartedStories {
  begun: string[];
  unaccepted: string[];
}

type NewBacklog = Pick<Rules, 'backlog'> & Pick<NewRules, 'warnings'>;

export async function rulesOnRefresh(
  { project, ref }: RunFiles,
  rules: Rules,
  { backlog: id, stories: named, mode }: Extract<Amendment, { kind: 'refresh' }>,
  started: StartedStories,
): Promise<NewRules> {
  const reading = await (id === undefined
    ? rereadBacklog(project, rules)
    : loadPinnedBacklog(project, ref.epoch, id));
  const today = named ? { ...reading.backlog, preamble: rules.backlog.preamble } : reading.backlog;
  refuseUnrunnable(today.stories, named ?? []);
  const { backlog, warnings } = merged(rules, today, (story) => named?.includes(story) ?? true, started);
  const isUpToDate = differingStories(backlog, today).size === 0;
  const sources = { ...reading.sources, ...rules.sources, ...(isUpToDate && reading.sources) };
  return { rules: { ...rules, backlog, sources, task: taskAfter(rules, named ?? [], mode) }, warnings };
}

export async function rulesOnNewBase(
  rules: Rules,
  { repository, commit }: Extract<Amendment, { kind: 'base' }>,
  started: StartedStories,
): Promise<NewRules> {
  const pinned = rules.repositories[repository];
  if (!pinned) throw new Error(`This run has no repository ${repository}`);
  const next = { ...pinned, baseCommit: commit };
  const moved = {
    ...rules,
    repositories: { ...rules.repositories, [repository]: next },
    task: taskAfter(rules, []),
  };
  if (repository !== HOME_REPOSITORY || isTracked(rules.backlog)) return { rules: moved, warnings: [] };

  const faults: Fault[] = [];
  const { backlog = rules.backlog, warnings = [] } =
    (await collecting(faults, () => committedChanges(rules, pinned, commit, started))) ?? {};
  const refused = faults
    .slice(0, 3)
    .map((fault) => `The run keeps the backlog that it had. ${oneLine(describeFault(fault), 600)}`);
  // From here on, the user's edits to these files are taken when they are committed.
  const sources = {
    ...rules.sources,
    ...(await hashBacklogFiles(pinned.root, backlog)),
  };
  return {
    rules: { ...moved, backlog, sources, ticks: await canTick(next, backlog) },
    warnings: [...warnings, ...refused],
  };
}

/** Takes only what the new commits have changed, so a story that was added without a commit stays. */
async function committedChanges(
  rules: Rules,
  { root, baseCommit }: PinnedRepository,
  commit: string,
  started: StartedStories,
): Promise<NewBacklog | undefined> {
  const { preamble } = rules.backlog;
  const backlogAt = async (at: string): Promise<Backlog | undefined> => {
    const backlog = await loadCommittedBacklog(root, at, sameBacklog(rules));
    return backlog && withRepositoryNames(root, backlog);
  };
  const today = await backlogAt(commit);
  if (!today) return undefined;
  const earlier = await collecting([], () => backlogAt(baseCommit));
  const changed = differingStories(earlier ?? { stories: [] }, today);
  const taken = earlier?.preamble === today.preamble ? { ...today, preamble } : today;
  return merged(rules, taken, (id) => changed.has(id), started);
}

function merged(
  rules: Rules,
  today: Backlog,
  isAsked: (id: string) => boolean,
  { begun, unaccepted }: StartedStories,
): NewBacklog {
  // An issue that is withdrawn is let go, even while an agent works on it.
  const isWanted = (id: string): boolean =>
    !isTracked(today) || today.stories.some((story) => story.id === id);
  const fixed = new Set([...unaccepted, ...begun.filter(isWanted)]);
  const hashes = new Map(rules.backlog.stories.map(({ id, hash }) => [id, hash]));
  const isKept = (id: string): boolean => fixed.has(id) && hashes.has(id);
  const backlog = mergeBacklogs(rules.backlog, today, (id) => isAsked(id) && !isKept(id));
  const taken = differingStories(rules.backlog, backlog);
  refuseOtherRepositories(rules, { ...backlog, stories: backlog.stories.filter(({ id }) => taken.has(id)) });

  const late = today.stories.filter(({ id, hash }) => isAsked(id) && isKept(id) && hashes.get(id) !== hash);
  const ids = oneLine(late.map(({ id }) => id).join(', '));
  const warning = `The new text of ${ids} is not taken, since work on it has begun. \`tidemill retry\` starts a story again with its new text, and \`tidemill revise\` changes one that has landed.`;
  return { backlog, warnings: late.length > 0 ? [warning] : [] };
}

function taskAfter({ task }: Rules, named: string[], mode?: RunMode): BacklogTask {
  // A red base is repaired when a run starts, and at no other time.
  const before = task.kind === 'backlog' ? { ...task, fixBaseline: false } : undefined;
  const whole = { ...before, ...WHOLE_BACKLOG };
  if (mode === 'plan')
    return before ? { ...before, plan: before.plan ?? 'ahead' } : { ...whole, plan: 'only' };
  if (mode) return { ...whole, plan: before?.plan && 'ahead', watch: mode === 'watch' || before?.watch };
  const selection = before?.selection ?? { stories: 'story' in task ? [task.story] : [], waves: [] };
  const stories = isNarrowed(selection) ? [...new Set([...selection.stories, ...named])] : [];
  return { ...whole, selection: { ...selection, stories } };
}
