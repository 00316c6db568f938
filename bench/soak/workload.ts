// What the soak asks for: its stories, their revisions, and the agent that makes them.
import type { Options } from '../../test/support/project.ts';

/** How a story comes to be revised: by a review, or by `tidemill revise` while its pull request is open or after the merge. */
const REVISIONS = ['review', undefined, 'while-open', undefined, 'after-merge', undefined] as const;

export interface SoakStory {
  /** Its issue's number. */
  id: number;
  dependsOn?: number;
  revision?: (typeof REVISIONS)[number];
}

export function drawStories(count: number, random: () => number): SoakStory[] {
  return Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    dependsOn: index > 0 && random() < 0.25 ? Math.ceil(random() * index) : undefined,
    revision: REVISIONS[index % REVISIONS.length],
  }));
}

// A task is a story or its revision. The agent makes one by adding its name, as a line, to the story's file.
export const storyTask = ({ id }: SoakStory) => `story-${id}`;
export const revisionTask = ({ id }: SoakStory) => `revision-${id}`;
export const fileOf = ({ id }: SoakStory) => `src/${id}.txt`;
export const tasksOf = (story: SoakStory) => [
  storyTask(story),
  ...(story.revision ? [revisionTask(story)] : []),
];

/** A story is planned, implemented, judged, proposed and merged. A revision needs no plan. */
export const stepsOf = (story: SoakStory) => (story.revision ? 9 : 5);

// Each call notes its tasks and the mark that names its runner, and leaves a child in a group of its own.
const CALL = `
if [ "$role" = review ]; then tasks=$(sed -En 's/^[+]((story|revision)-[0-9]+)$/\\1/p' "$stem.$n" | sort -u | paste -sd, -)
elif grep -q "revision-$story\\b" "$TIDEMILL_REQUEST"; then tasks=revision-$story
else tasks=story-$story; fi
echo "$role $tasks $TIDEMILL_JOB" >>"$NOTES/runners"
set -m; sleep 3600 & set +m
sleep 0.5
build() { mkdir -p src && echo "$tasks" >>"src/$story.txt"; }
as_usual`;

export const projectOptions = (pollMs: number): Options => ({
  moves: { '*': CALL },
  settings: {
    steps: undefined,
    checks: ['sleep 0.2'],
    attempts: 1,
    waveSize: 3,
    asks: {},
    tracker: { poll: `${pollMs}ms` },
    pullRequests: { per: 'story', merge: 'approved', poll: `${pollMs}ms` },
  },
});
