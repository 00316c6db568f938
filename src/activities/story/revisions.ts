// A revision is its story again, with a person's words as one more criterion, starting from what has landed.
import type { Plan } from '../../domain/agent-call.ts';
import type { Change } from '../../domain/code-change.ts';
import { nothingToRevise } from '../../domain/refusal.ts';
import type { FiledStory, Revision } from '../../domain/story.ts';
import { fenced } from '../../domain/text.ts';
import type { EvidenceFile, StoryOutline } from '../../domain/workflow-messages.ts';
import {
  addRevision,
  dropRevisions,
  readRevisions,
  type RequestedRevision,
} from '../../repository/records/revisions.ts';
import { storyKey } from '../../repository/records/story-key.ts';
import { lastSessions, mergedStories } from '../../repository/story-files.ts';
import { type Landed, LandedStories } from '../landed-stories.ts';
import type { RunFiles } from '../run-files.ts';
import { placeholderStory } from '../run/earlier-runs.ts';
import { masked, type StepContext } from '../step.ts';
import { outlineOf } from '../story-outline.ts';

export interface RevisionStart {
  plan?: Plan;
  /** The step that holds the implementer's old session. */
  session?: number;
  revision?: EvidenceFile[];
}

const DIFF_BYTES = 100_000;

/** Puts the request on record, so that it is made even if this run ends first. */
export async function fileRevision(
  run: RunFiles,
  history: LandedStories,
  id: string,
  revision: Revision,
): Promise<StoryOutline> {
  const known = await run.findStory(id);
  const latest = history.unreverted().findLast((story) => story.id === id);
  const landed = known && history.holds(known) ? history.of(known) : latest;
  if (!landed || (await isIdTaken(run, landed))) throw nothingToRevise(id, run.project.branch);
  const records = await run.records();
  const text = masked(revision.text);
  const earlier = (await unmadeRevisions(run, history)).filter(
    ({ story }) => storyKey(story) === storyKey(landed),
  );
  // Those that a stop has cut short go first, or older words would undo newer ones.
  const ids = earlier.map((each) => each.id);
  // Whoever types the command again after a crash means the same revision.
  if (earlier.at(-1)?.text === text) return outlineToRevise(run, landed, ids);
  await addRevision(records, run.project.branch, landed, { id: revision.id, text });
  return outlineToRevise(run, landed, [...ids, revision.id]);
}

/** The stories with revisions that earlier runs have not made. */
export async function pendingRevisions(run: RunFiles, history: LandedStories): Promise<StoryOutline[]> {
  const records = await run.records();
  const open = await unmadeRevisions(run, history);
  const outlines: StoryOutline[] = [];
  for (const key of new Set(open.map(({ story }) => storyKey(story)))) {
    const landed = history.unreverted().find((story) => storyKey(story) === key);
    const ids = open.filter(({ story }) => storyKey(story) === key).map(({ id }) => id);
    if (landed && !(await isIdTaken(run, landed))) outlines.push(await outlineToRevise(run, landed, ids));
    // The story is to be done anew.
    else await dropRevisions(records, ids);
  }
  return outlines;
}

export async function dropRevision(
  run: RunFiles,
  { story, id }: { story: string; id: string },
): Promise<void> {
  await dropRevisions(await run.records(), [id]);
  const revised = await run.findStory(story);
  if (revised?.revision?.id === id && revised.unrevised) await run.saveStories([revised.unrevised]);
}

/** Makes the run's story the revision, and gathers what its agents are to see. */
export async function openRevision(
  step: StepContext,
  id: string,
  revisionId: string,
): Promise<RevisionStart> {
  const { run } = step;
  const { story: known, repo } = await run.story(id);
  const unrevised = known.unrevised ?? known;
  const landed = (await LandedStories.read(run)).of(unrevised);
  const requested = await readRevisions(await run.records(), run.project.branch);
  const revision = requested.find((each) => each.id === revisionId);
  if (!landed || !revision) throw new Error(`The revision of ${id} is not on record`);

  const made = landed.revisions.filter(({ reverted }) => !reverted);
  const commits = [landed.commit, ...made.map(({ commit }) => commit)];
  const words = [...requested.filter((each) => made.some(({ id }) => id === each.id)), revision];
  const changes = await Promise.all(commits.map((commit) => repo.git.commits.change(`${commit}^`, commit)));
  await run.saveStories([
    {
      ...unrevised,
      criteria: [...unrevised.criteria, ...words.map(({ text }) => ({ text }))],
      // Its own tests are on the base now, where `Reproduce` no longer fails.
      reproduce: [],
      allow: [...unrevised.allow, ...changes.flatMap(addedFiles)],
      revision: { id: revision.id, text: revision.text },
      unrevised,
    },
  ]);

  const maxBytes = DIFF_BYTES / commits.length;
  const diffs = await Promise.all(
    commits.map((commit) => repo.git.commits.patch(`${commit}^`, commit, { maxBytes })),
  );
  const text = `The person's words:\n\n${revision.text}\n\nWhat has landed:\n\n${diffs.map((diff) => fenced(diff, 'diff')).join('\n\n')}`;
  return {
    revision: [await step.writeEvidence('revision', text)],
    ...(await earlierWorkOn(step, unrevised)),
  };
}

async function unmadeRevisions(run: RunFiles, history: LandedStories): Promise<RequestedRevision[]> {
  const requested = await readRevisions(await run.records(), run.project.branch);
  return requested.filter(({ id, story }) => !history.of(story)?.revisions.some((made) => made.id === id));
}

async function earlierWorkOn(step: StepContext, story: FiledStory): Promise<RevisionStart> {
  const { project } = step.run;
  const [merged, session] = await Promise.all([
    mergedStories.read(project, story),
    lastSessions.read(project, story),
  ]);
  if (session) await step.once('session', () => Promise.resolve(session));
  const text = merged?.plan && (await step.writeEvidence('landed-plan', merged.plan));
  return {
    session: session && step.id.number,
    plan: text ? { text, paths: [], changesTests: [] } : undefined,
  };
}

/** With the text that it landed with, whatever the backlog says today. */
async function outlineToRevise(run: RunFiles, landed: Landed, revisions: string[]): Promise<StoryOutline> {
  const known = await run.findStory(landed.id);
  const isSame = known !== undefined && storyKey(known) === storyKey(landed);
  const story = isSame
    ? known
    : ((await mergedStories.read(run.project, landed))?.story ?? placeholderStory(landed));
  if (!isSame) await run.saveStories([story]);
  const settled = { state: 'landed', reason: 'Landed in an earlier run', commit: landed.commit } as const;
  return { ...outlineOf(story), dependsOn: [], settled, revisions };
}

/** Whether the run has other work to do under this story's id. */
async function isIdTaken(run: RunFiles, landed: Landed): Promise<boolean> {
  const known = await run.findStory(landed.id);
  return (
    run.rules.task.kind !== 'revise' && known?.status.state === 'open' && storyKey(known) !== storyKey(landed)
  );
}

function addedFiles({ files }: Change): string[] {
  return files.filter(({ status }) => status === 'added').map(({ path }) => path);
}
