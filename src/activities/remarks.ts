// What people have said about stories, and whom it has to reach.
import { withRemarks } from '../domain/agent-call.ts';
import type { Work } from '../domain/code-change.ts';
import { pathMatcher } from '../domain/path-patterns.ts';
import { isPartOf } from '../domain/split-stories.ts';
import type { FiledStory } from '../domain/story.ts';
import { clip, oneLine } from '../domain/text.ts';
import { isAbout, type Remarks, remarks, remarksOn, updateRemarks } from '../repository/records/remarks.ts';
import { storyKey } from '../repository/records/story-key.ts';
import type { RunFiles } from './run-files.ts';
import { masked, type RepositoryStep } from './step.ts';

const MOST_FILES = 200;
const SHOWN_CHARACTERS = 40_000;

export async function keepRemarks(run: RunFiles, id: string, said: string[]): Promise<void> {
  const { story } = await run.story(id);
  await updateRemarks(await run.records(), story, (known) => ({
    said: withRemarks(known.said, said.map(masked)),
  }));
}

/** Notes which files a decision is about, so that it reaches whoever comes to them. A revision is one too. */
export async function noteLanding(
  { run, repo }: RepositoryStep,
  story: FiledStory,
  commit: string,
): Promise<void> {
  const records = await run.records();
  if (!story.revision && !(await remarksOn(records, story))) return;
  const changed = await repo.git.commits.changedPaths(`${commit}^`, commit);
  const own = changed.filter((file) => !repo.statusFiles.includes(file));
  const revised = story.revision ? [`The person had it revised: ${story.revision.text}`] : [];
  await updateRemarks(records, story, ({ said, files }) => ({
    said: [...new Set([...said, ...revised])],
    files: [...new Set([...files, ...own])].slice(0, MOST_FILES),
  }));
}

export async function noteRevert(run: RunFiles, story: FiledStory): Promise<void> {
  const records = await run.records();
  if (await remarksOn(records, story)) await updateRemarks(records, story, () => ({ files: [] }));
}

/** The remarks on other stories that bear on this work: on what it builds on, mends, is part of, or touches. */
export async function remarksBearingOn(
  { run, repo }: RepositoryStep,
  story: FiledStory | undefined,
  { base, commit }: Work,
  planned: string[] = [],
): Promise<Remarks[]> {
  const others = (await remarks.read(await run.records())).filter(
    (entry) => !story || !isAbout(entry, story),
  );
  if (others.length === 0) return [];
  const changed = base === commit ? [] : await repo.git.commits.changedPaths(base, commit);
  const isPlanned = pathMatcher([...(story?.paths ?? []), ...planned]);
  const isTouched = (file: string): boolean => changed.includes(file) || isPlanned(file);
  return others.filter((entry) => entry.files.some(isTouched) || (story && isRelated(story, entry)));
}

export function describeRemarks(entries: Remarks[]): string[] {
  const share = Math.floor(SHOWN_CHARACTERS / Math.max(entries.length, 1));
  return entries.map(({ id, title, said, files }) => {
    const place = files.length > 0 ? `It changed ${oneLine(files.join(', '), 400)}.\n\n` : '';
    return `### ${id}: ${title}\n\n${place}${clip(said.join('\n\n'), Math.max(share, 500))}`;
  });
}

/** No person wrote a fix story, so the report points out one that changes what a person has decided about. */
export async function flagsOfRemarks(step: RepositoryStep, story: FiledStory, work: Work): Promise<string[]> {
  if (!story.about) return [];
  const entries = await remarks.read(await step.run.records());
  const changed = entries.length > 0 ? await step.repo.git.commits.changedPaths(work.base, work.commit) : [];
  return entries.flatMap((entry) => {
    const files = entry.files.filter((file) => changed.includes(file));
    if (files.length === 0 || isAbout(entry, story)) return [];
    return `It changes ${oneLine(files.join(', '))}, where a person has decided about ${entry.id}: ${oneLine(entry.said.at(-1) ?? '', 300)}`;
  });
}

function isRelated(story: FiledStory, entry: Remarks): boolean {
  const isDependency = entry.backlog === story.backlog && story.dependsOn.includes(entry.id);
  return isDependency || isPartOf(story, entry) || (story.about ?? []).includes(storyKey(entry));
}
