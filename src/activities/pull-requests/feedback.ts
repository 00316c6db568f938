// Feedback becomes revisions, and is answered where it was written once those are over.
import type { Feedback } from '../../delivery/pull-requests/discussion.ts';
import { remoteHead } from '../../delivery/pull-requests/remote-branches.ts';
import {
  commitKey,
  commitsOf,
  hasVersionOf,
  readUnmergedWork,
  storyIdsIn,
} from '../../delivery/pull-requests/unmerged-work.ts';
import { forgeProse } from '../../delivery/text/forge-text.ts';
import { withMarker } from '../../delivery/text/markers.ts';
import { scrubberFor } from '../../delivery/text/scrub.ts';
import { clip, codeSpan, fenced, inline, withoutControls } from '../../domain/text.ts';
import type { EvidenceFile, StoryOutline } from '../../domain/workflow-messages.ts';
import type { Forge } from '../../forges/types.ts';
import { reasonIn, trailerKey } from '../../repository/git/commit-message.ts';
import type { BranchCommit } from '../../repository/git/replay.ts';
import { shortId } from '../../repository/git/user-refs.ts';
import { changePullRequest } from '../../repository/records/pull-requests.ts';
import { dropRevisions, readRevisions, type RequestedRevision } from '../../repository/records/revisions.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { digest } from '../../system/files.ts';
import { LandedStories } from '../landed-stories.ts';
import { fileRevision, pendingRevisions } from '../story/revisions.ts';
import type { Standing } from './assess.ts';
import { baseToday, discussionOf, type PullRequestContext } from './context.ts';
import { readFeedback } from './judge-head.ts';

export interface FeedbackRound {
  round: number;
  /** The failure of the checks on the base, if that is what the round is for. */
  evidence?: EvidenceFile;
  /** A person's words. */
  advice?: string;
}

const LONGEST_REVISION = 18_000;
const LONGEST_LOG = 6000;
const HUNK_LINES = 4;
const NOT_MADE = 'No revision has landed for this, so it is left to a person.';

/** Gives the stories that the run is to revise. The revisions' ids come from the round, so a repeat files nothing twice. */
export async function fileFeedback(
  context: PullRequestContext,
  { round, evidence, advice }: FeedbackRound,
): Promise<StoryOutline[]> {
  const { run, repo, forge, records, record, all } = context;
  // Repeated after a crash. The next look finds the revisions on record.
  if (record.rounds >= round) return [];
  const base = await baseToday(context);
  const commits = commitsOf(await readUnmergedWork(repo, base, all), record.stories);
  const head = record.number === undefined ? undefined : (await forge.pullRequest(record.number)).head;
  const { feedback = [] } = head && !evidence ? await readFeedback(context, base, head) : {};
  const last = storyIdsIn(commits).at(-1);
  if (last === undefined || (!evidence && feedback.every(({ kind }) => kind === 'remark'))) return [];

  const items: { key?: string; story: string; text: string }[] = [];
  for (const each of feedback) {
    const story = each.kind === 'line' ? await lastToChange(repo, commits, each.comment.path) : undefined;
    items.push({ key: each.key, story: story ?? last, text: await describeFeedback(forge, each) });
  }
  if (evidence) items.push({ story: last, text: await run.read([evidence]) });

  const history = await LandedStories.read(run);
  const revisionOf = (story: string): string => digest(`${record.id} ${round} ${story}`, 8);
  const outlines: StoryOutline[] = [];
  for (const story of new Set(items.map((item) => item.story))) {
    const texts = [
      ...items.filter((item) => item.story === story).map(({ text }) => text),
      ...(advice ? [advice] : []),
    ];
    const revision = { id: revisionOf(story), text: revisionText(round, texts) };
    // An earlier try may have filed it before some of this feedback came.
    await dropRevisions(records, [revision.id]);
    outlines.push(await fileRevision(run, history, story, revision));
  }
  const filed = items.flatMap(({ key, story }) => (key ? [{ key, revision: revisionOf(story), head }] : []));
  await changePullRequest(records, record, { rounds: round, feedback: [...record.feedback, ...filed] });
  return outlines;
}

/** Those on record that its stories lack. One that was made before its story was done again is part of that work. */
export async function revisionsToResume({
  repo,
  records,
  record,
  work,
  commits,
}: Standing): Promise<RequestedRevision[]> {
  const redone = commits
    .filter((commit) => hasVersionOf(record.pushed, commit) && !record.carried.includes(commitKey(commit)))
    .flatMap(({ effects }) => effects.flatMap(({ id, revision }) => (revision ? [] : id)));
  const made = work.landed.flatMap(({ revisions }) => revisions.map(({ id }) => id));
  const unmade = (await readRevisions(records, repo.branch)).filter(
    ({ id, story }) =>
      !made.includes(id) &&
      commits.some(({ effects }) => effects.some((effect) => trailerKey(effect) === trailerKey(story))),
  );
  const absorbed = unmade.filter(
    ({ id, story }) =>
      redone.includes(story.id) &&
      record.feedback.some((each) => each.revision === id && each.outcome === 'made'),
  );
  if (absorbed.length > 0)
    await dropRevisions(
      records,
      absorbed.map(({ id }) => id),
    );
  return unmade.filter((revision) => !absorbed.includes(revision));
}

export async function resumeRevisions({ run }: PullRequestContext, ids: string[]): Promise<StoryOutline[]> {
  const outlines = await pendingRevisions(run, await LandedStories.read(run));
  return outlines.filter(({ revisions = [] }) => revisions.some((id) => ids.includes(id)));
}

export async function answerFeedback(context: PullRequestContext): Promise<void> {
  const { repo, forge, records, record, remote, all } = context;
  const { number = 0 } = record;
  const { feedback, answered } = await discussionOf(context);
  const { commits, landed } = await readUnmergedWork(repo, await baseToday(context), all);
  const head = (await remoteHead(repo, { remote, branch: record.id })) ?? '';
  const commitOf = (revision: string): BranchCommit | undefined =>
    commits.find(({ effects }) => effects.some((effect) => effect.revision === revision));
  const isMade = (revision: string): boolean =>
    landed.some(({ revisions }) => revisions.some(({ id }) => id === revision));

  const due = record.feedback.filter(({ key, outcome }) => !outcome && !answered.has(key));
  for (const revision of new Set(due.map((each) => each.revision))) {
    const answer = isMade(revision) ? answerFor(context, commitOf(revision), head) : NOT_MADE;
    const general: string[] = [];
    for (const { key } of due.filter((each) => each.revision === revision)) {
      const said = feedback.find((each) => each.key === key);
      if (said?.kind === 'line') await forge.reply(number, said.comment, withMarker([key], answer));
      else general.push(key);
    }
    const about = general.flatMap((key) => subjectOf(key, feedback));
    if (about.length > 0)
      await forge.comment(
        String(number),
        withMarker(general, `On ${inline([...new Set(about)])}:\n\n${answer}`),
      );
  }
  await changePullRequest(records, record, {
    feedback: record.feedback.map((each) => ({
      ...each,
      outcome: each.outcome ?? (isMade(each.revision) ? 'made' : 'given-up'),
    })),
  });
}

function answerFor(
  { repo, record }: PullRequestContext,
  commit: BranchCommit | undefined,
  head: string,
): string {
  if (!commit) return 'Revised, and merged.';
  if (!record.carried.includes(commitKey(commit)))
    return 'This was merged before its revision was pushed, so that comes in a pull request of its own.';
  const account = scrubberFor(repo)(reasonIn(commit.message.replace(/^.*/, '')));
  return `Revised, and the checks pass on ${shortId(head)}.\n\n${forgeProse(account)}`.trim();
}

/** Nothing for what has been deleted since. */
function subjectOf(key: string, feedback: Feedback[]): string[] {
  if (key.startsWith('ci-')) return ['the failure of CI'];
  const said = feedback.find((each) => each.key === key);
  return said && 'author' in said
    ? [`the ${said.kind === 'review' ? 'review' : 'comment'} by ${codeSpan(said.author)}`]
    : [];
}

async function lastToChange(
  { git }: OpenRepository,
  commits: BranchCommit[],
  file: string,
): Promise<string | undefined> {
  for (const { id, effects } of commits.toReversed())
    if ((await git.commits.changedPaths(`${id}^`, id)).includes(file)) return effects[0]?.id;
  return undefined;
}

async function describeFeedback(forge: Forge, feedback: Feedback): Promise<string> {
  if (feedback.kind === 'ci') {
    const { name, summary } = feedback.result;
    const log = withoutControls((await forge.ciLog(feedback.result)) ?? '').slice(-LONGEST_LOG);
    return `CI's ${codeSpan(name)} is red. ${summary}${log.trim() && `\n\n${fenced(log)}`}`;
  }
  if (feedback.kind !== 'line') return `${feedback.author} wrote:\n\n${feedback.body}`;
  const { author, path, line, hunk, body } = feedback.comment;
  const code = hunk && `\n\n${fenced(hunk.split('\n').slice(-HUNK_LINES).join('\n'), 'diff')}`;
  return `${author} wrote about ${path}${line ? `:${line}` : ''}:${code}\n\n${body}`;
}

/** Each piece keeps a share, so that a long log pushes no comment out. */
function revisionText(round: number, texts: string[]): string {
  const isShort = texts.join().length <= LONGEST_REVISION;
  const share = isShort ? Infinity : Math.max(Math.floor(LONGEST_REVISION / texts.length), 1000);
  return [
    `Act on this feedback from the pull request (round ${round}).`,
    ...texts.map((text) => clip(text.trim(), share)),
  ].join('\n\n');
}
