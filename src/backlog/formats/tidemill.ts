// BACKLOG.md, in Tidemill's words or in task-harbor's.
import { type ApprovalGate, type Criterion, HOME_REPOSITORY, type Story } from '../../domain/story.ts';
import { storyOf } from '../identity.ts';
import type { Edit, Entry, Notes, Source, Span } from '../reader.ts';
import { boxesOf, warnOfStrayBoxes } from '../syntax/boxes.ts';
import { type Label, type LabelName, valuesOf } from '../syntax/labels.ts';
import { lineEndOf } from '../syntax/lines.ts';
import { between, BULLET, type Markdown, parseMarkdown, textOf } from '../syntax/markdown.ts';
import { type StorySection, storySections } from '../syntax/story-headings.ts';
import { bodyOf, commandsOf, criterionOf, hasUnquotedCheck, idsOf, listOf } from '../syntax/values.ts';
import { EVERYDAY_WORDS, excluded, priorityOf, riskOf, statusOf } from '../vocabulary.ts';
import { applyContracts } from './task-harbor.ts';

const GATES: ApprovalGate[] = ['plan', 'merge', 'wave'];
const HARBOR_STATUS = /^(UNPLANNED|PLANNING|PLAN_REVIEW|READY|IMPLEMENTING|QA(_\w+)?|CODE_REVIEW|COMPLETE)$/;
const PLAN_FILE = /[^\s`([\]]+\.(md|markdown|txt|rst)\b/i;

export async function read(source: Source, notes: Notes): Promise<Entry[]> {
  const markdown = parseMarkdown(source.text, notes);
  const sections = storySections(markdown, notes);
  const isHarbor = sections.some((section) => HARBOR_STATUS.test(statusWordOf(section)?.text ?? ''));
  const entries: Entry[] = [];
  for (const section of sections) {
    const story = storyIn(markdown, section, notes);
    await addPlan(story, section, source, notes);
    entries.push({
      story,
      ordering: story.dependsOn.length > 0 ? 'stated' : undefined,
      mark: (done) => {
        if ((story.status.state === 'done') === done) return [];
        const [finished, open] = isHarbor ? ['COMPLETE', 'UNPLANNED'] : ['done', 'todo'];
        return [setStatus(markdown, section, done ? finished : open, lineEndOf(source.text))];
      },
    });
  }
  const stories = entries.map(({ story }) => story);
  matchLetterCase(stories);
  await applyContracts(stories, source, notes);
  // Landing sets the status and leaves a story's own boxes alone, so only those outside stories are stray.
  const sectionsAsOpen = stories.map((story): Entry => ({ story: { ...story, status: { state: 'open' } } }));
  warnOfStrayBoxes(markdown, boxesOf(markdown), sectionsAsOpen, notes);
  return entries;
}

export function storyIn(markdown: Markdown, section: StorySection, notes: Notes): Story {
  const { id, title, heading, last, labels } = section;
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
  return storyOf({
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
    status: statusIn(section, one('blockedReason')[0], notes),
  });
}

/** A plan written in place, or a risk in the author's own words, is also text for the agent. */
function isConsumed({ name, value }: Label): boolean {
  if (name === 'plan') return PLAN_FILE.test(value) || /^([-—–]|none)$/i.test(value);
  return name !== 'risk' || !value.includes(' ');
}

function statusIn(section: StorySection, blockedReason: string, notes: Notes): Story['status'] {
  const [label, again] = section.labels.filter(({ name }) => name === 'status');
  if (again) notes.warn(again.line.number, `${section.id} already has a status, so this one is ignored.`);
  const status = statusOf(statusWordOf(section)?.text ?? '', EVERYDAY_WORDS, label?.line.number ?? 0, notes);
  return blockedReason && status.state !== 'done'
    ? excluded(`it is blocked: ${blockedReason}`, false)
    : status;
}

/** The status itself, without the emphasis around it or a remark after it. */
function statusWordOf({ labels }: StorySection): Edit | undefined {
  const label = labels.find(({ name }) => name === 'status');
  if (!label) return undefined;
  const word = /[\p{L}\p{N}]+(?:[ _'’-][\p{L}\p{N}]+)*/u.exec(label.value.split('<!--')[0] ?? '');
  const start = label.start + (word?.index ?? 0);
  const text = word?.[0] ?? (label.value.startsWith('<!--') ? '' : label.value);
  return { start, end: start + text.length, text };
}

function setStatus(markdown: Markdown, section: StorySection, word: string, lineEnd: string): Edit {
  const old = statusWordOf(section);
  if (old) {
    const line = section.labels.find(({ name }) => name === 'status')?.line.text ?? '';
    return { ...old, text: old.text === '' && /[:*_]$/.test(line) ? ` ${word}` : word };
  }
  const at = (offset: number): Span => ({ start: offset, end: offset });
  const sibling = section.labels.find(({ line }) => BULLET.test(line.text))?.line;
  if (sibling) {
    const bullet = BULLET.exec(sibling.text)?.[0] ?? '';
    return { ...at(sibling.start), text: `${bullet}**Status:** ${word}${lineEnd}` };
  }
  // Not a list item, which would take in any indented line that follows.
  const { start, text } = markdown.lines[section.heading.first - 2] ?? section.heading.line;
  const isApart = (markdown.lines[section.heading.first - 1]?.indent ?? Infinity) === Infinity;
  return {
    ...at(start + text.length),
    text: `${lineEnd}${lineEnd}**Status:** ${word}${isApart ? '' : lineEnd}`,
  };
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

async function addPlan(story: Story, { labels }: StorySection, source: Source, notes: Notes): Promise<void> {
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
