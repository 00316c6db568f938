// The counts come from the forge, its git and the agent's own notes, and not from anything that Tidemill says.
import { revisionTask, type SoakStory, storyTask } from './workload.ts';

/** One of Tidemill's: its status, its answer to a review, its reply on a line, or why it closes a merged pull request. */
export type Comment = 'status' | 'answer' | 'reply' | 'left-open';

/** An issue or a pull request. */
interface Thread {
  story: number;
  isOpen: boolean;
  comments: Comment[];
}

export interface ForgeFacts {
  /** The tasks that each commit of `main` has added. */
  commits: string[][];
  /** The tasks that its files have now. */
  tip: string[];
  issues: Thread[];
  pulls: Thread[];
}

export function auditForge(stories: SoakStory[], { commits, tip, issues, pulls }: ForgeFacts) {
  const isLost = (task: string) => !tip.includes(task);
  const isDoubled = (task: string) => commits.filter((tasks) => tasks.includes(task)).length > 1;
  const [built, revised] = [
    stories.map(storyTask),
    stories.filter(({ revision }) => revision).map(revisionTask),
  ];
  const about = (threads: Thread[], { id }: SoakStory) => threads.filter(({ story }) => story === id);
  const comments = stories.flatMap((story) =>
    tallyComments(story, about(issues, story), about(pulls, story)),
  );
  return {
    'Stories lost': built.filter(isLost),
    'Stories doubled': built.filter(isDoubled),
    'Revisions lost': revised.filter(isLost),
    'Revisions doubled': revised.filter(isDoubled),
    'Pull requests doubled': stories
      .filter((story) => about(pulls, story).length > (story.revision === 'after-merge' ? 2 : 1))
      .map(storyTask),
    'Comments doubled': comments.filter(({ found, most }) => found > most).map(({ what }) => what),
    'Comments lost': comments.filter(({ found, least }) => found < least).map(({ what }) => what),
    'Issues or pull requests left open': stories
      .filter((story) => about([...issues, ...pulls], story).some(({ isOpen }) => isOpen))
      .map(storyTask),
  };
}

function tallyComments(story: SoakStory, issues: Thread[], pulls: Thread[]) {
  const tally = (place: string, threads: Thread[], kind: Comment, least: number, most = least) => {
    const found = threads.flatMap(({ comments }) => comments).filter((each) => each === kind).length;
    return { what: `${kind} on the ${place} of ${storyTask(story)}`, found, least, most };
  };
  const reviews = story.revision === 'review' ? 1 : 0;
  return [
    tally('issue', issues, 'status', 1),
    tally('issue', issues, 'answer', 0),
    tally('pull request', pulls, 'answer', reviews),
    tally('pull request', pulls, 'reply', reviews),
    // A pull request gets a status only when there is an ask to show.
    ...pulls.map((pull) => tally('pull request', [pull], 'status', 0, 1)),
    ...pulls.map((pull) => tally('pull request', [pull], 'left-open', 0, 1)),
  ];
}

/**
 * Each role is needed once for a task. A further call is a resumption only if the one before it was the last of a
 * runner that was killed, or whose sandbox was. `notes` has a line for each call: role, tasks and the runner's mark.
 */
export function auditCalls(notes: string, killedRunners: Set<string>) {
  const calls = [...notes.matchAll(/^(.+) \S*job-(\d+-\d+)-\S+$/gm)].map(([, name, runner]) => ({
    name,
    runner,
  }));
  const [repeated, resumed]: string[][] = [[], []];
  calls.forEach(({ name }, index) => {
    const earlier = calls.slice(0, index).findLast((call) => call.name === name);
    if (!earlier) return;
    const wasCutShort =
      killedRunners.has(earlier.runner) &&
      calls.findLast(({ runner }) => runner === earlier.runner) === earlier;
    (wasCutShort ? resumed : repeated).push(name);
  });
  return { total: calls.length, repeated, resumed };
}
