// The text of a status comment.
import { optionLines } from '../../domain/answer-options.ts';
import { describePullRequestState, type PullRequestStatus } from '../../domain/pull-requests.ts';
import type { Ask, RunView, StoryState, StoryView } from '../../domain/run-view.ts';
import { bullets, clip, codeSpan, fenced, withoutControls } from '../../domain/text.ts';
import { PastWork } from '../../evidence/past-work.ts';
import { runFile } from '../../evidence/stored-runs.ts';
import type { LandedStory } from '../../repository/git/types.ts';
import type { OpenRepository } from '../../settings/rules/open-repository.ts';
import { readText } from '../../system/files.ts';
import { evidenceOfWork, proseOf } from '../text/describe.ts';
import { forgeLine } from '../text/forge-text.ts';
import { type Scrub, scrubberFor } from '../text/scrub.ts';

/** How an issue's story stands. */
export interface IssueStanding {
  id: string;
  row: StoryView | undefined;
  /** Set while its work is on the integration branch, or in the base. */
  landing: LandedStory | undefined;
  isInBase: boolean;
  /** Whether it is open and has the label. */
  isListed: boolean;
  pullRequest: PullRequestStatus | undefined;
  asks: Ask[];
}

const STATES: Record<StoryState, string> = {
  waiting: 'waiting for its turn',
  asking: 'waiting for a person',
  planning: 'being planned',
  implementing: 'being implemented',
  checking: 'being checked',
  judging: 'being judged',
  merging: 'being merged with the other stories',
  landed: 'landed',
  parked: 'parked',
  blocked: 'blocked',
  skipped: 'skipped',
  excluded: 'not taken',
  reverted: 'reverted',
};

const LONGEST_EVIDENCE = 8000;

export async function describeIssue(
  repo: OpenRepository,
  view: RunView,
  past: PastWork,
  issue: IssueStanding,
): Promise<string[]> {
  const { landing, pullRequest, isInBase } = issue;
  const scrub = scrubberFor(repo);
  const work = landing && (await past.workOn(landing, undefined));
  return [
    headline(repo, issue, scrub),
    ...(pullRequest && (pullRequest.url ?? !isInBase) ? [pullRequestLine(pullRequest, scrub)] : []),
    ...(await describeAsks(repo, view, issue.asks)),
    ...(work ? evidenceOfWork(work.story.unrevised ?? work.story, work.steps, scrub) : []),
  ];
}

export async function describeAsks(repo: OpenRepository, { epoch }: RunView, asks: Ask[]): Promise<string[]> {
  const scrub = scrubberFor(repo);
  const blocks: string[] = [];
  for (const ask of asks) {
    const { id, kind, text, choices, evidence } = ask;
    const shown =
      evidence && kind !== 'question' ? await readText(runFile(repo.project, epoch, evidence)) : undefined;
    const ways = Object.entries(choices).map(
      ([verb, effect]) =>
        `${codeSpan(`/tidemill ${verb} ${id}${verb === 'answer' ? ' TEXT' : ''}`)} to ${forgeLine(effect)}`,
    );
    blocks.push(
      `### ${kind === 'action' ? 'Action' : 'Ask'} ${forgeLine(id)}`,
      ...proseOf([text, optionLines(ask).join('\n')].join('\n\n'), scrub),
      ...(shown ? [fenced(withoutControls(scrub(clip(shown, LONGEST_EVIDENCE))))] : []),
      `Someone who can write here settles it with a comment:\n\n${bullets(ways)}`,
    );
  }
  return blocks;
}

function pullRequestLine({ url, ...status }: PullRequestStatus, scrub: Scrub): string {
  return `${url ? `[Its pull request](${url})` : 'Its pull request'} is ${forgeLine(scrub(describePullRequestState(status)))}`;
}

function headline(
  { base, branch }: OpenRepository,
  { row, landing, isInBase, isListed }: IssueStanding,
  scrub: Scrub,
): string {
  if (isInBase && !row?.revising) return `**Tidemill: done.** Its work is in ${codeSpan(base)}.`;
  if (landing && !row?.revising)
    return `**Tidemill: landed** on ${codeSpan(branch)}. The issue closes when its work reaches ${codeSpan(base)}.`;
  if (!isListed || !row) return '**Tidemill: withdrawn.** The issue was closed, or has lost its label.';
  const state = `${STATES[row.state]}${row.revising ? ', for a revision' : ''}`;
  const reason = row.reason && row.state !== 'asking' ? forgeLine(scrub(row.reason)) : '';
  return `**Tidemill: ${state}.** ${reason}`.trim();
}
