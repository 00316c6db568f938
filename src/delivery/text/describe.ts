// A pull request's title and body. Other people read them, so they hold the branch's own stories and nothing of this machine.
import { groupsOf } from '../../domain/groups.ts';
import type { RunView } from '../../domain/run-view.ts';
import type { FiledStory } from '../../domain/story.ts';
import { bullets, clip, codeSpan, count, inline } from '../../domain/text.ts';
import { gatesNotRun } from '../../evidence/gates-not-run.ts';
import { PastWork, type WorkInRun } from '../../evidence/past-work.ts';
import type { StoredStep } from '../../evidence/steps.ts';
import { rulesOfRun } from '../../evidence/stored-runs.ts';
import {
  criteriaEvidence,
  type CriterionEvidence,
  implementerReply,
  latestChecks,
  latestProof,
  latestTestRemarks,
} from '../../evidence/verdicts.ts';
import type { PullRequestText } from '../../forges/types.ts';
import { reasonIn, trailerKey, withoutMarks } from '../../repository/git/commit-message.ts';
import { type BranchCommit, nameOfCommit, namesOfCommits } from '../../repository/git/replay.ts';
import type { Records } from '../../repository/git/types.ts';
import { readRevisions } from '../../repository/records/revisions.ts';
import type { Project } from '../../system/home-layout.ts';
import type { Delivery } from '../build-delivery.ts';
import { forgeLine, forgeProse, forgeTitle } from './forge-text.ts';
import { type Scrub, scrubberFor } from './scrub.ts';

interface Described {
  commit: BranchCommit;
  work: WorkInRun | undefined;
  /** For a revision: the words that asked for it. */
  asked: string | undefined;
}

// Within GitHub's limit for a body, and the system's for an argument.
const LONGEST_BODY = 40_000;
const LONGEST_TEXT = 4000;

/** `records` are those of the repository that holds the backlog, and `latest` is the project's last run. */
export async function describePullRequest(
  { repo, branchCommits }: Pick<Delivery, 'repo' | 'branchCommits'>,
  records: Records,
  latest: RunView | undefined,
): Promise<PullRequestText> {
  const works = await workBehind(await PastWork.open(repo.project, latest), branchCommits);
  const revisions = await readRevisions(records, repo.project.branch);
  const scrub = scrubberFor(repo);
  const groups = byStory(branchCommits);
  const sections = groups.flatMap((group) =>
    group.flatMap((commit, index) => {
      const asked = revisions.find(({ id }) => id === commit.effects[0]?.revision)?.text;
      return sectionOf({ commit, work: works.get(commit.id), asked }, index === 0, scrub);
    }),
  );
  const blocks = [
    ...(branchCommits.length > 1 ? [`This brings in ${forgeLine(namesOfCommits(branchCommits))}.`] : []),
    ...listOf('Gates that did not run', await gatesLeftOut(repo.project, [...works.values()]), scrub),
    ...sections,
  ];
  // A forge may make these the message of a squash, in which nothing must pass for a trailer.
  return {
    title: withoutMarks(forgeTitle(scrub(titleOf(groups)))),
    body: withoutMarks(bodyOfBlocks(blocks)),
  };
}

/** By commit, for those whose run the home still has. */
async function workBehind(past: PastWork, commits: BranchCommit[]): Promise<Map<string, WorkInRun>> {
  const works = new Map<string, WorkInRun>();
  for (const {
    id,
    effects: [effect],
  } of commits) {
    const work = effect?.done && (await past.workOn(effect, effect.revision));
    if (work) works.set(id, work);
  }
  return works;
}

async function gatesLeftOut(project: Project, works: WorkInRun[]): Promise<string[]> {
  const remarks: string[] = [];
  for (const view of new Set(works.map((work) => work.view))) {
    const own = view.stories.filter(({ id }) =>
      works.some((work) => work.view === view && work.story.id === id),
    );
    const waves = view.waves.filter(({ name }) => own.some(({ wave }) => wave === name));
    remarks.push(...gatesNotRun({ rules: await rulesOfRun(project, view), view: { ...view, waves } }));
  }
  return [...new Set(remarks)];
}

/** A story's commits together, in the order of each story's first. */
function byStory(commits: BranchCommit[]): BranchCommit[][] {
  return groupsOf(commits, ({ id, effects: [effect] }) => (effect ? trailerKey(effect) : id));
}

function titleOf(groups: BranchCommit[][]): string {
  // Revisions go without saying, unless they are all that there is of a story.
  const leading = groups.flatMap(
    (group) => group.findLast(({ effects }) => effects[0]?.revision === undefined) ?? group.slice(0, 1),
  );
  const [only, ...others] = leading;
  if (only && others.length === 0) return subjectOf(only);
  const areStories = leading.every(({ effects: [effect] }) => effect?.done && effect.revision === undefined);
  const amount = areStories ? count(leading.length, 'story', 'stories') : count(leading.length, 'change');
  return `${amount}: ${inline(leading.map(nameOfCommit))}`;
}

function sectionOf({ commit, work, asked }: Described, isFirst: boolean, scrub: Scrub): string[] {
  const [effect] = commit.effects;
  const heading = (text: string): string => `${isFirst ? '##' : '###'} ${forgeLine(scrub(text))}`;
  const body = reasonIn(commit.message.replace(/^.*/, ''));
  if (!effect?.done) return [heading(subjectOf(commit)), ...proseOf(body, scrub)];

  const isRevision = effect.revision !== undefined;
  // A run keeps a story as its last revision had it, with further criteria.
  const story = (isRevision ? undefined : work?.story.unrevised) ?? work?.story;
  const name = story ? `${story.id}: ${story.title}` : subjectOf(commit);
  return [
    heading(isRevision && story ? `Revision of ${name}` : name),
    ...(asked ? proseOf(`Asked for: ${asked}`, scrub) : []),
    ...evidenceOfWork(story, work?.steps ?? [], scrub, body),
  ];
}

/** The implementer's account, or else `summary`, and what was shown of it. */
export function evidenceOfWork(
  story: FiledStory | undefined,
  steps: StoredStep[],
  scrub: Scrub,
  summary = '',
): string[] {
  const reply = implementerReply(steps);
  const criteria = criteriaEvidence(story, steps).filter(({ met }) => !story?.revision || met !== null);
  return [
    ...proseOf(reply?.summary ?? summary, scrub),
    ...listOf('Criteria', criteria.map(describeCriterion), scrub),
    ...listOf('Checks', checksIn(steps), scrub),
    ...listOf('Worth a look', [...new Set(steps.flatMap(({ flags = [] }) => flags))], scrub),
    ...listOf('For a person to do', reply?.actions ?? [], scrub),
    ...listOf('Left for later', reply?.deferred ?? [], scrub),
  ];
}

function describeCriterion({ criterion, met, shown, evidence }: CriterionEvidence): string {
  const how = shown === 'ran' ? 'run' : 'only read';
  const verdict = met === null ? 'not judged' : `${met ? 'met' : 'not met'}, ${how}`;
  return [`${criterion} (${verdict})`, evidence].filter(Boolean).join(': ');
}

function checksIn(steps: StoredStep[]): string[] {
  const proof = latestProof(steps);
  const checks = latestChecks(proof ? [proof] : steps).map(
    ({ command, purpose, verdict }) => `${codeSpan(command)}${purpose ? ` (${purpose})` : ''}: ${verdict}`,
  );
  return [...checks, ...latestTestRemarks(steps)];
}

export function proseOf(text: string, scrub: Scrub): string[] {
  return [forgeProse(scrub(clip(text, LONGEST_TEXT)))].filter(Boolean);
}

function listOf(title: string, items: string[], scrub: Scrub): string[] {
  if (items.length === 0) return [];
  return [`**${title}**\n\n${bullets(items.map((item) => forgeLine(scrub(clip(item, LONGEST_TEXT)))))}`];
}

function subjectOf({ message }: BranchCommit): string {
  return message.split('\n')[0] ?? '';
}

/** Cut between blocks, since a cut within one could leave its code open. */
export function bodyOfBlocks(blocks: string[]): string {
  let used = 0;
  const kept = blocks.filter((block) => (used += block.length + 2) <= LONGEST_BODY);
  const note = kept.length < blocks.length ? ['The rest does not fit here. The commits have it.'] : [];
  return [...kept, ...note].join('\n\n');
}
