// The part of a report that shows why each story, and each revision of it, can be trusted.
import { promptBytesIn } from '../../evidence/step-figures.ts';
import {
  criteriaEvidence,
  implementerReply,
  latestChecks,
  latestTestRemarks,
} from '../../evidence/verdicts.ts';
import type { Status } from '../runs/read-status.ts';
import { type Block, bulletList, code, paragraph, subsection } from './blocks.ts';
import { checksTable, criteriaBlocks, usageByRole } from './evidence.ts';
import { formatCost, formatPromptBytes, shortCommit } from './format-values.ts';
import type { RevisionAccount, StoryAccount, WorkAccount } from './story-account.ts';

export function evidenceOfStory({ view }: Status, account: StoryAccount): Block[] {
  const { id, title, landing, epoch, commit, revisions } = account;
  const hasLanded =
    landing !== undefined ||
    view.stories.some((row) => row.id === id && (row.state === 'landed' || row.revising));
  const elsewhere = epoch === view.epoch ? undefined : `${standingOfWork('Landed', { commit, epoch })}.`;
  return [
    ...subsection(`${id}: ${title}`, paragraph(elsewhere), workBlocks(account, hasLanded)),
    ...revisions.flatMap((revision, index) =>
      subsection(`${id}, revision ${index + 1}`, revisionBlocks(revision, view.epoch)),
    ),
  ];
}

/** Its words, how it stands and its evidence. The run that did the work is named unless it is `epoch`. */
export function revisionBlocks(revision: RevisionAccount, epoch: string): Block[] {
  const { text, state, commit } = revision;
  const word = { landed: 'Landed', reverted: 'Reverted after it landed', 'not landed': 'Not landed' }[state];
  const standing = standingOfWork(word, {
    commit,
    epoch: revision.epoch === epoch ? undefined : revision.epoch,
  });
  return [
    ...paragraph(`${standing}.${text === undefined ? '' : ' A person asked for this:'}`),
    ...code(text),
    ...workBlocks(revision, state !== 'not landed'),
  ];
}

function standingOfWork(word: string, { commit, epoch }: Pick<WorkAccount, 'commit' | 'epoch'>): string {
  return [word, commit && `as ${shortCommit(commit)}`, epoch && `in run ${epoch}`].filter(Boolean).join(' ');
}

function workBlocks({ story, steps }: WorkAccount, hasLanded: boolean): Block[] {
  if (steps.length === 0)
    return paragraph(hasLanded ? 'Its evidence has been cleaned away, or is in another home.' : undefined);
  const failure = hasLanded ? undefined : steps.findLast((step) => step.rejection)?.rejection;
  const costs = usageByRole(steps)
    .filter(([, usage]) => usage.calls > 0)
    .map(([role, usage]) => `${role} ${formatCost(usage)}`);
  const sent = formatPromptBytes(promptBytesIn(steps));
  return [
    ...paragraph(implementerReply(steps)?.summary),
    ...criteriaBlocks(criteriaEvidence(story, steps)),
    ...checksTable(latestChecks(steps)),
    ...bulletList(latestTestRemarks(steps)),
    ...paragraph(failure && `Last turned down: ${failure.summary}`),
    ...code(failure?.detail),
    ...paragraph(costs.length > 0 ? `Cost: ${costs.join(', ')}${sent && `; ${sent}`}` : undefined),
  ];
}
