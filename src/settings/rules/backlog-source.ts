// A file and a tracker differ only in how their stories are read and added.
import { appendStory, type BacklogRequest, loadBacklog, type StoryRequest } from '../../backlog/index.ts';
import { excluded } from '../../backlog/status-words.ts';
import { fileIssue } from '../../backlog/tracker/file-issue.ts';
import { loadIssues, type TrackedBacklog } from '../../backlog/tracker/load-issues.ts';
import type { Rules } from '../../domain/rules.ts';
import { type Backlog, HOME_REPOSITORY } from '../../domain/story.ts';
import { oneLine } from '../../domain/text.ts';
import type { Project } from '../../system/home-layout.ts';
import { locateRepositories, withRepositoryNames } from './other-repositories.ts';
import { trackedBacklogOf } from './trackers.ts';

export interface BacklogSource {
  /** As in `Backlog.path`. */
  path: string;
  /** Throws `ServiceUnavailable` if a tracker is down. */
  read(): Promise<Backlog>;
  add(story: StoryRequest): Promise<{ id: string }>;
}

/** Where the run's stories came from. A file is read from the user's checkout, the one place that no agent works in. */
export function sourceOfRun(project: Project, rules: Rules): BacklogSource {
  const { root } = rules.repositories[HOME_REPOSITORY] ?? project;
  const tracked = trackedBacklogOf(rules, project.home);
  if (tracked) return issueSource(root, tracked, Object.keys(rules.repositories));
  return {
    path: rules.backlog.path,
    read: async () => withRepositoryNames(root, await loadBacklog({ root, ...sameBacklog(rules) })),
    add: (story) => appendStory({ ...story, root: project.root, backlog: rules.backlog }),
  };
}

/** `opened` names the repositories of a live run. An issue for another is set aside, where a file would be refused. */
export function issueSource(root: string, tracked: TrackedBacklog, opened?: string[]): BacklogSource {
  return {
    path: tracked.path,
    async read() {
      const backlog = await loadIssues(tracked);
      const { stories, roots } = await locateRepositories(root, backlog.stories);
      for (const story of stories) {
        const { repository } = story;
        const isMissing = roots.has(repository) && !roots.get(repository);
        if (!isMissing && (opened?.includes(repository) ?? true)) continue;
        const which = isMissing ? 'is not on this machine' : 'the live run has not opened';
        story.status = excluded(`it names the repository ${oneLine(repository)}, which ${which}`, false);
      }
      return { ...backlog, stories };
    },
    add: (story) => fileIssue(tracked, story),
  };
}

/** How to read a file again. One that has had no story yet has shown no format. */
export function sameBacklog({ backlog, settings }: Rules): Omit<BacklogRequest, 'root'> {
  const isEmpty = backlog.stories.length === 0;
  const { format, order } = isEmpty ? settings : backlog;
  return { file: backlog.path, format, order, mayBeEmpty: isEmpty };
}
