// What the page asks before each action that needs words, or that cannot be undone.
import { revisionText } from '../../../client/review/comments.ts';
import type { ListedStory, ShownAsk } from '../../../client/review/types.ts';
import { count, inline, paragraphs } from '../../../domain/text.ts';
import type { PageAction } from '../../action-schema.ts';
import { changeKept, type DraftComment, untick } from '../kept-state.ts';

export interface FormField {
  name: string;
  label: string;
  kind: 'line' | 'text' | 'tick';
  isRequired?: boolean;
  initial?: string;
}

export interface ActionForm {
  title: string;
  explanation: string;
  /** What is sent besides the fields. */
  preview?: string;
  fields?: FormField[];
  button: string;
  isDangerous?: boolean;
  /** For an action that takes long, and is given up when the form closes: what happens meanwhile. */
  meanwhile?: string;
  /** `valueOf` gives an empty text for a field that is not filled in or ticked. */
  action: (valueOf: (name: string) => string) => PageAction;
  onDone?: () => void;
}

const REASON: FormField = { name: 'text', label: 'Reason', kind: 'text' };

export const addForm: ActionForm = {
  title: 'Add a story',
  explanation: 'It is written into the backlog, and a live run takes it.',
  fields: [
    { name: 'title', label: 'Title', kind: 'line', isRequired: true },
    { name: 'body', label: 'Description', kind: 'text' },
    { name: 'criteria', label: 'Acceptance criteria, one on each line', kind: 'text' },
    { name: 'after', label: 'Depends on these stories, with commas between', kind: 'line' },
  ],
  button: 'Add story',
  action: (valueOf) => ({
    verb: 'add',
    title: valueOf('title'),
    body: valueOf('body') || undefined,
    criteria: itemsOf(valueOf('criteria'), '\n'),
    after: itemsOf(valueOf('after'), ','),
  }),
};

export const stopForm: ActionForm = {
  title: 'Stop the run?',
  explanation:
    'It ends once its running steps have ended. Work is saved, and `tidemill run` goes on from there.',
  fields: [{ name: 'now', label: 'End the running steps too', kind: 'tick' }],
  button: 'Stop the run',
  isDangerous: true,
  action: (valueOf) => ({ verb: 'stop', now: valueOf('now') !== '' }),
};

/** `needed` are the other stories that come with these, and `unsent` the comments on any of them. */
export function acceptForm(
  stories: string[],
  to: 'checkout' | 'pull-request',
  { needed = [], unsent = 0 }: { needed?: string[]; unsent?: number } = {},
): ActionForm {
  const named = stories.length > 3 ? count(stories.length, 'story', 'stories') : inline(stories);
  const place =
    to === 'checkout'
      ? 'brought into the branch that you have checked out'
      : 'pushed to a new branch on your remote';
  return {
    title: to === 'checkout' ? `Accept ${named}?` : `Open a pull request for ${named}?`,
    explanation: `This work is ${place}, with its revisions and the stories that it depends on. If the checks fail on the result, nothing changes.`,
    preview: paragraphs(
      stories.length > 3 ? [inline(stories, 100)] : [],
      needed.length > 0 ? [`This also brings ${inline(needed, 100)}.`] : [],
      unsent > 0 ? [`You have not sent your ${count(unsent, 'comment')} on this work.`] : [],
    ),
    button: to === 'checkout' ? 'Accept' : 'Open pull request',
    meanwhile: 'Running the checks…',
    action: () => ({ verb: 'accept', stories, to }),
    onDone: () => untick(stories),
  };
}

export function reviseForm({ id: story, unmadeRequest }: ListedStory, comments: DraftComment[]): ActionForm {
  const withComments = comments.length > 0 ? `, with your ${count(comments.length, 'comment')}` : '';
  return {
    title: `Request changes to ${story}`,
    explanation: `An agent revises the story${withComments}. The revision passes the same gates, and lands as a commit of its own.`,
    preview: revisionText('', comments),
    fields: [
      {
        name: 'text',
        label: 'What should change',
        kind: 'text',
        isRequired: comments.length === 0,
        initial: unmadeRequest,
      },
    ],
    button: 'Send for revision',
    action: (valueOf) => ({ verb: 'revise', story, text: valueOf('text'), comments }),
    onDone: () => {
      changeKept('comments', (all) => all.filter((comment) => comment.story !== story));
      untick([story]);
    },
  };
}

export function guideForm(story: string): ActionForm {
  return {
    title: `Guide ${story}`,
    explanation: "The story's next agent call gets your advice.",
    fields: [
      { name: 'text', label: 'Advice', kind: 'text', isRequired: true },
      { name: 'now', label: 'Interrupt the current call', kind: 'tick' },
    ],
    button: 'Send advice',
    action: (valueOf) => ({ verb: 'guide', story, text: valueOf('text'), now: valueOf('now') !== '' }),
  };
}

export function retryForm(story: string): ActionForm {
  return {
    title: `Retry ${story}`,
    explanation: 'It gets fresh attempts, and its text is read again. If no run is live, this starts one.',
    fields: [{ name: 'text', label: 'Advice', kind: 'text' }],
    button: 'Retry',
    action: (valueOf) => ({ verb: 'retry', story, text: valueOf('text') || undefined }),
  };
}

export function skipForm(story: string): ActionForm {
  return {
    title: `Skip ${story}?`,
    explanation:
      'Work on it ends, in later runs too, until you retry it. The stories that need it are blocked.',
    fields: [REASON],
    button: 'Skip',
    isDangerous: true,
    action: (valueOf) => ({ verb: 'skip', story, text: valueOf('text') || undefined }),
  };
}

export function revertForm(story: string): ActionForm {
  return {
    title: `Revert ${story}?`,
    explanation:
      'A new commit takes the story and its revisions out again, and reopens it. Its next agent is told why.',
    fields: [REASON],
    button: 'Revert',
    isDangerous: true,
    action: (valueOf) => ({ verb: 'revert', story, text: valueOf('text') || undefined }),
    onDone: () => untick([story]),
  };
}

export function approveForm({ id, choices }: ShownAsk, text: string | undefined): ActionForm {
  return {
    title: 'Approve?',
    explanation: `What this does: ${choices.approve ?? ''}. It cannot be taken back.`,
    button: 'Approve',
    action: () => ({ verb: 'approve', ask: id, text }),
  };
}

export function rejectForm({ id, choices }: ShownAsk, initial: string): ActionForm {
  return {
    title: 'Reject?',
    explanation: `What this does: ${choices.reject ?? ''}.`,
    fields: [{ ...REASON, initial }],
    button: 'Reject',
    isDangerous: true,
    action: (valueOf) => ({ verb: 'reject', ask: id, text: valueOf('text') || undefined }),
  };
}

function itemsOf(text: string, separator: string): string[] {
  return text.split(separator).flatMap((item) => item.trim() || []);
}
