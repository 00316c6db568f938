// What the home keeps of a story across runs. None of it means anything on another machine.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Work } from '../domain/code-change.ts';
import type { FiledStory } from '../domain/story.ts';
import { safeName } from '../domain/text.ts';
import { readJson, writeJson } from '../system/files.ts';
import type { Project } from '../system/home-layout.ts';
import type { SavedSession } from '../domain/agent-call.ts';
import type { StoryKey } from './git/commit-message.ts';
import { storyKey } from './records/story-key.ts';

interface StoryFile<Key, Content> {
  read(project: Project, story: Key): Promise<Content | undefined>;
  write(project: Project, story: Key, content: Content): Promise<void>;
  remove(project: Project, story: Key): Promise<void>;
}

export interface HeldStory {
  story: FiledStory;
  /** What its folder started from, once it has one. */
  work?: Work;
}

/** The story and its plan as they went to the merge, which a revision starts from. */
export const mergedStories = storyFile<StoryKey, { story: FiledStory; plan?: string }>('merged', storyKey);

/** The implementer's last session. */
export const lastSessions = storyFile<StoryKey, SavedSession>('sessions', storyKey);

/** The stories that a person holds. They go by id, so that the hold outlasts an edit of the text. */
export const takeovers = storyFile<string, HeldStory>('takeovers', safeName);

function storyFile<Key, Content>(folder: string, nameOf: (story: Key) => string): StoryFile<Key, Content> {
  const fileOf = (project: Project, story: Key): string =>
    path.join(project.folder, folder, `${nameOf(story)}.json`);
  return {
    read: (project, story) => readJson(fileOf(project, story)),
    write: (project, story, content) => writeJson(fileOf(project, story), content),
    remove: (project, story) => rm(fileOf(project, story), { force: true }),
  };
}
