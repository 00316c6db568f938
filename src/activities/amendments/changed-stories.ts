// What the run has to be told about its stories when its rules are pinned anew.
import { differingStories } from '../../backlog/index.ts';
import { type Amended, type Amendment, GONE } from '../../domain/amendments.ts';
import { isNarrowed, WHOLE_BACKLOG } from '../../domain/rules.ts';
import type { FiledStory } from '../../domain/story.ts';
import type { StoryOutline, WaveOutline } from '../../domain/workflow-messages.ts';
import { LandedStories } from '../landed-stories.ts';
import type { RunFiles } from '../run-files.ts';
import { backlogWaves, waveOutline } from '../run/backlog-waves.ts';
import { outlineOf } from '../story-outline.ts';
import { replaceText } from '../story/saved-work.ts';

interface Repinning {
  before: RunFiles;
  after: RunFiles;
  amendment: Amendment;
  begun: string[];
  /** By story: the commit with which it had landed before. */
  landed: Map<string, string>;
}

type StoryChanges = Pick<
  Extract<Amended, { kind: 'repinned' }>,
  'waves' | 'selected' | 'retried' | 'unparked' | 'withdrawn'
>;

export async function describeChanges(repinning: Repinning): Promise<StoryChanges> {
  const { before, after, amendment, begun, landed } = repinning;
  const { task } = after.rules;
  const changed = differingStories(before.rules.backlog, after.rules.backlog);
  const { added, edited, removed } = await saveTexts(repinning, changed);
  const { stories: named = [], unpark, mode } = amendment.kind === 'refresh' ? amendment : {};
  const isWhole = task.kind === 'backlog' && !isNarrowed(task.selection);
  const history = await LandedStories.read(after);

  const asked = await wavesOfStories(after, history, isWhole ? named : [...named, ...added]);
  const askedIds = new Set(idsIn(asked));
  const isNews = ({ id, settled }: StoryOutline): boolean => {
    if (askedIds.has(id)) return false;
    // On a new base a landed story has another commit, or none.
    if (amendment.kind === 'base' && landed.has(id) && landed.get(id) !== settled?.commit) return true;
    return (
      !begun.includes(id) &&
      (changed.has(id) || (isWhole && mode !== undefined && !settled && !landed.has(id)))
    );
  };
  const all = (await backlogWaves(after, history, WHOLE_BACKLOG.selection)).waves.filter(
    ({ purpose }) => purpose === 'backlog',
  );
  const waves = [
    ...only(asked, ({ id }) => !begun.includes(id)),
    ...only([...all, waveOutline('', removed), ...(await madeStories(repinning, history))], isNews),
  ];
  return {
    waves,
    selected: isWhole ? idsIn(waves) : [...askedIds],
    retried: [...named, ...edited],
    unparked: unpark ? [...askedIds] : [],
    withdrawn: removed.map(({ id }) => id).filter((id) => begun.includes(id)),
  };
}

async function saveTexts(
  { before, after }: Repinning,
  changed: Set<string>,
): Promise<{ added: string[]; edited: string[]; removed: StoryOutline[] }> {
  const { path: backlog } = after.rules.backlog;
  const among = ({ rules }: RunFiles): FiledStory[] =>
    rules.backlog.stories.filter(({ id }) => changed.has(id)).map((story) => ({ ...story, backlog }));
  const [old, now] = [among(before), among(after)];
  const hashes = new Map(old.map(({ id, hash }) => [id, hash]));
  const rewritten = now.filter(({ id, hash, status }) => status.state === 'open' && hash !== hashes.get(id));
  for (const story of rewritten) await replaceText(before, story);
  // The run still lists them, and a wave may still have one to review.
  const gone = old.filter(({ id }) => !now.some((story) => story.id === id));
  await after.keepStories(gone);
  return {
    added: rewritten.map(({ id }) => id).filter((id) => !hashes.has(id)),
    edited: rewritten.map(({ id }) => id),
    removed: gone.map((story) => ({ ...outlineOf(story), settled: GONE })),
  };
}

/** What a run of just these stories would do, which includes the open ones that they need. */
async function wavesOfStories(
  run: RunFiles,
  history: LandedStories,
  stories: string[],
): Promise<WaveOutline[]> {
  if (stories.length === 0) return [];
  const { waves } = await backlogWaves(run, history, { stories, waves: [] });
  return waves.filter(({ name, purpose }) => name && purpose === 'backlog');
}

/** Fixes and parts that had landed. One that a new base has left out runs again. */
async function madeStories({ after, landed }: Repinning, history: LandedStories): Promise<WaveOutline[]> {
  const made = (await after.addedStories()).filter(
    ({ id, backlog }) => backlog !== after.rules.backlog.path && landed.has(id),
  );
  const outlines = made.map((story): StoryOutline => {
    const settled = { state: 'landed', reason: 'Landed', commit: history.of(story)?.commit } as const;
    return { ...outlineOf(story), dependsOn: [], settled: history.of(story) && settled };
  });
  return [waveOutline('earlier', outlines)];
}

function only(waves: WaveOutline[], isWanted: (outline: StoryOutline) => boolean): WaveOutline[] {
  return waves
    .map((wave) => ({ ...wave, stories: wave.stories.filter(isWanted) }))
    .filter(({ stories }) => stories.length > 0);
}

function idsIn(waves: WaveOutline[]): string[] {
  return waves.flatMap(({ stories }) => stories.map(({ id }) => id));
}
