// One issue's text as a story.
import type { Story } from '../../domain/story.ts';
import { codeSpan, withoutControls } from '../../domain/text.ts';
import { storyFrom, withoutStruck } from '../formats/tidemill.ts';
import { hintsInDetails } from '../hints/details.ts';
import { applyHints, STORY_NOUN } from '../hints/hint.ts';
import { Notes } from '../reader-types.ts';
import { excluded } from '../status-words.ts';
import { storyWithHash } from '../story-ids.ts';
import { type MarkdownLine, parseMarkdown } from '../syntax/markdown.ts';
import { underHeading, type WrittenStory } from '../syntax/written-stories.ts';
import { withFieldsAsLabels } from './issue-forms.ts';

export interface IssueReading {
  /** Its `dependsOn` are as they are written, such as `#3`. */
  story: Story;
  hasOwnPriority: boolean;
  /** The lines that may name the issues that it blocks. */
  prose: MarkdownLine[];
  warnings: string[];
}

interface WrittenIssue {
  id: string;
  title: string;
  body: string;
}

const LONGEST_BODY = 250_000;
/** In prose, a bare number is as often a version. */
const ISSUE_NAME = /^(?:[\w.-]+\/[\w.-]+)?#\d+$|^[A-Z][A-Z\d]*-\d+$|^https?:\S+\/issues\/\d+$/;
const CODE_OR_COMMENT = /(^```[^]*?^```|`[^`\n]+`)|<!--[^]*?(?:-->|(?![^]))/gm;
/** Zero-width spaces, marks of direction, and the tag characters that can spell a sentence unseen. */
const INVISIBLE = /[\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** As a story of BACKLOG.md, whatever headings it has. */
export function readOwnIssue(issue: WrittenIssue): IssueReading {
  if (issue.body.length > LONGEST_BODY) return unreadIssue(issue, 'its text is too long');
  const notes = new Notes();
  const written = writtenIssue(issue, notes);
  const story: Story = { ...storyFrom(written, notes), lines: [0, 0] };
  story.criteria = withoutStruck(story);
  story.dependsOn = story.dependsOn.filter((name) => !STORY_NOUN.test(name));
  // Its label says that it is to be built, so the only hints that count are those that name what it waits for.
  const waits = hintsInDetails(written.prose).filter(({ awaited }) => awaited !== undefined);
  applyHints(story, waits, 'label', (name) => (ISSUE_NAME.test(name) ? name : undefined), notes);
  if (story.status.state === 'done') story.status = excluded('it is open, but its text says that it is done');
  const [fault] = notes.faults;
  if (fault) story.status = excluded(`${fault.cause} ${fault.remedy ?? ''}`.replace(/\.? *$/, ''), false);
  return {
    story,
    hasOwnPriority: written.labels.some(({ name }) => name === 'priority'),
    prose: written.prose,
    warnings: notes.warnings.map(({ message }) => message),
  };
}

/** Only its prose and the words of its criteria, as far as the person who labelled it could see them. */
export function readStrangersIssue({ id, ...text }: WrittenIssue): IssueReading {
  const title = text.title.replace(INVISIBLE, '');
  if (text.body.length > LONGEST_BODY) return unreadIssue({ id, title }, 'its text is too long');
  const body = text.body.replace(INVISIBLE, '').replace(CODE_OR_COMMENT, '$1');
  const written = writtenIssue({ id, title, body }, new Notes());
  const stated = withoutStruck(storyFrom(written));
  const criteria = stated.flatMap(({ text, check }) =>
    check && text === `${codeSpan(check)} passes` ? [] : { text },
  );
  const hasMore =
    stated.some(({ check }) => check) ||
    written.labels.some(({ name, staysInBody }) => name !== 'criteria' && !staysInBody);
  return {
    story: storyWithHash(new Notes(), { id, title, body: written.body, criteria }),
    hasOwnPriority: false,
    prose: [],
    warnings: hasMore ? ['Its author cannot write, so its checks and labels are left out.'] : [],
  };
}

export function unreadIssue({ id, title }: Omit<WrittenIssue, 'body'>, reason: string): IssueReading {
  const story = storyWithHash(new Notes(), { id, title, status: excluded(reason, false) });
  return { story, hasOwnPriority: false, prose: [], warnings: [] };
}

/** The title is kept out of the Markdown, where it could be more than a title. */
function writtenIssue({ id, title, body }: WrittenIssue, notes: Notes): WrittenStory {
  const text = withFieldsAsLabels(withoutControls(body.replace(/\r\n?/g, '\n')));
  const markdown = parseMarkdown(`# Issue\n\n${text}`, notes);
  const [heading] = markdown.headings;
  if (!heading) throw new Error('The heading of an issue was not read');
  return underHeading(markdown, { heading, id, title, hasOwnId: true, last: markdown.lines.length }, notes);
}
