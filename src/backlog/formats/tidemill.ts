// BACKLOG.md, in Tidemill's words or in task-harbor's.
import { type ApprovalGate, type Criterion, HOME_REPOSITORY, type Story } from '../../domain/story.ts';
import { editFile } from '../edit.ts';
import { type BacklogEntry, type MarkRequest, Notes, type Source, type TextSpan } from '../reader-types.ts';
import { excluded, OPEN, priorityOf, riskOf } from '../status-words.ts';
import { storyWithHash } from '../story-ids.ts';
import { boxesOf, isTicked, warnOfStrayBoxes } from '../syntax/checkboxes.ts';
import { type Label, type LabelName, labelsIn, valuesOf } from '../syntax/labels.ts';
import { lineEndOf } from '../syntax/lines.ts';
import { between, type Heading, type Markdown, parseMarkdown, textOf } from '../syntax/markdown.ts';
import { setStatus, statusIn } from '../syntax/status-label.ts';
import { likelySpanOf, type StorySection, storySections } from '../syntax/story-headings.ts';
import { bodyOf, commandsOf, criterionOf, hasUnquotedCheck, idsOf, listOf } from '../syntax/label-values.ts';
import { applyContracts } from './task-harbor.ts';

interface Located {
  story: Story;
  labels: Label[];
  markdown: Markdown;
  heading: Heading;
  /** Where `markdown` starts in the file. */
  offset: number;
}

const GATES: ApprovalGate[] = ['plan', 'merge', 'wave'];
const HARBOR_STATUS =
  /Status[:*`_ ]{1,9}(UNPLANNED|PLANNING|PLAN_REVIEW|READY|IMPLEMENTING|QA|CODE_REVIEW|COMPLETE\b)/;
const PLAN_FILE = /[^\s`([\]]{1,300}\.(md|markdown|txt|rst)\b/i;

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const markdown = parseMarkdown(source.text, notes);
  const stories: Story[] = [];
  for (const section of storySections(markdown, notes)) {
    const { story, labels } = storyInSection(markdown, section, notes);
    await addPlan(story, labels, source, notes);
    stories.push(story);
    // A story that someone has ticked off by hand must not be done twice.
    const hasStatus = labels.some(({ name }) => name === 'status');
    if (!hasStatus && story.status.state === 'open' && looksFinished(markdown, section))
      story.status = excluded('it is ticked off, but has no "Status: done"');
  }
  matchLetterCase(stories);
  await applyContracts(stories, source, notes);
  // Landing sets the status and leaves a story's own boxes alone, so only those outside stories are stray.
  const allOpen = stories.map(({ lines }) => ({ story: { lines, status: OPEN } }));
  warnOfStrayBoxes(markdown, boxesOf(markdown), allOpen, notes);
  return stories.map((story) => ({ story, ordering: story.dependsOn.length > 0 ? 'stated' : undefined }));
}

export async function mark({ backlog, story, done, read }: MarkRequest): Promise<Map<string, Buffer>> {
  return editFile(backlog.path, await read(backlog.path), (text) => {
    const found = locate(story, text);
    if (!found || (statusIn(found.labels, new Notes()).state === 'done') === done) return [];
    const { markdown, heading, labels, offset } = found;
    const [finished, open] = HARBOR_STATUS.test(text) ? ['COMPLETE', 'UNPLANNED'] : ['done', 'todo'];
    const edit = setStatus(markdown, heading, labels, done ? finished : open, lineEndOf(text));
    return [{ ...edit, start: edit.start + offset, end: edit.end + offset }];
  });
}

/** A run ticks a long backlog thousands of times, so an excerpt is parsed instead if it reads as the story. */
function locate({ id, hash }: Story, text: string): Located | undefined {
  const within = ({ start, end }: TextSpan): Located | undefined => {
    const markdown = parseMarkdown(text.slice(start, end));
    const section = storySections(markdown).find((each) => each.id.normalize() === id);
    return (
      section && { ...storyInSection(markdown, section), markdown, heading: section.heading, offset: start }
    );
  };
  const excerpt = likelySpanOf(id, text);
  const near = excerpt && within(excerpt);
  const isSame = near?.story.hash === hash && !near.markdown.lines.some(({ doubtful }) => doubtful);
  return isSame ? near : within({ start: 0, end: text.length });
}

export function storyInSection(
  markdown: Markdown,
  { id, title, heading, last }: StorySection,
  notes = new Notes(),
): { story: Story; labels: Label[] } {
  const labels = labelsIn(markdown, heading.first, last, notes);
  const values = (name: LabelName): { line: number; text: string }[] =>
    labels.flatMap((label) => (label.name === name ? valuesOf(label) : []));
  const all = (name: LabelName, split: (text: string) => string[]): string[] => [
    ...new Set(values(name).flatMap(({ text }) => split(text))),
  ];
  const one = (name: LabelName): [text: string, line: number] => {
    const [value] = values(name);
    return [value?.text.replace(/^[*`]{1,2}|[*`]{1,2}$/g, '') ?? '', value?.line ?? heading.line.number];
  };
  const labelLines = new Set(labels.filter(isConsumed).flatMap(({ line, nested }) => [line, ...nested]));
  const [epic] = one('epic');
  const [blockedReason] = one('blockedReason');
  const status = statusIn(labels, notes);
  const story = storyWithHash(notes, {
    id,
    title,
    body: bodyOf(textOf(between(markdown, heading.first, last).filter((line) => !labelLines.has(line)))),
    criteria: values('criteria').map((value) => criterionIn(value, notes)),
    dependsOn: all('dependencies', idsOf),
    priority: priorityOf(...one('priority'), notes),
    risk: riskOf(...one('risk'), notes),
    paths: all('paths', listOf),
    allow: all('allow', listOf),
    reproduce: all('reproduce', commandsOf),
    approve: values('approve').flatMap((value) => gatesIn(value, notes)),
    ...(epic && { epic }),
    repository: one('repository')[0] || HOME_REPOSITORY,
    closes: all('closes', idsOf),
    heldBy: all('heldBy', idsOf),
    lines: [heading.line.number, last],
    status:
      blockedReason && status.state !== 'done' ? excluded(`it is blocked: ${blockedReason}`, false) : status,
  });
  return { story, labels };
}

function looksFinished(markdown: Markdown, { heading, last }: StorySection): boolean {
  const boxes = boxesOf({ lines: between(markdown, heading.first, last), headings: [] });
  return /^✅|✅$/.test(heading.text) || (boxes.length > 0 && boxes.every(isTicked));
}

/** A plan written in place, or a risk in the author's own words, is also text for the agent. */
function isConsumed({ name, value }: Label): boolean {
  if (name === 'plan') return PLAN_FILE.test(value) || /^([-—–]|none)$/i.test(value);
  return name !== 'risk' || !value.includes(' ');
}

function criterionIn({ line, text }: { line: number; text: string }, notes: Notes): Criterion {
  if (hasUnquotedCheck(text)) notes.warn(line, 'This check will not run: put its command in backticks.');
  return criterionOf(text);
}

/** An approval that is asked for in words that no one knows must not be passed over. */
function gatesIn({ line, text }: { line: number; text: string }, notes: Notes): ApprovalGate[] {
  return idsOf(text.toLowerCase()).flatMap((word) => {
    const gate = GATES.find((known) => known === word);
    if (!gate)
      notes.faults.push({ line, cause: `"${word}" cannot be approved.`, remedy: 'Use plan, merge or wave.' });
    return gate ?? [];
  });
}

async function addPlan(story: Story, labels: Label[], source: Source, notes: Notes): Promise<void> {
  const label = labels.find(({ name }) => name === 'plan');
  const file = label && PLAN_FILE.exec(label.value)?.[0];
  if (!file || story.status.state === 'done') return;
  const plan = (await source.read(`${source.folders[0]}/${file}`)) ?? (await source.read(file));
  if (plan?.trim()) story.plan = plan;
  else
    notes.warn(label.line.number, `The plan ${file} is missing or empty, so ${story.id} is planned afresh.`);
}

/** `exp-1` means `EXP-1`, unless both exist. */
function matchLetterCase(stories: Story[]): void {
  const spellings = new Map(stories.map(({ id }) => [id.toLowerCase(), id]));
  const ids = new Set(stories.map(({ id }) => id));
  for (const story of stories)
    story.dependsOn = story.dependsOn.map((id) =>
      ids.has(id) ? id : (spellings.get(id.toLowerCase()) ?? id),
    );
}
