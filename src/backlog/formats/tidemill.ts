// BACKLOG.md, in Tidemill's words or in task-harbor's.
import { type ApprovalGate, type Criterion, HOME_REPOSITORY, type Story } from '../../domain/story.ts';
import { addBlocked } from '../hints/blocks.ts';
import { applyHints, finderOf, type FindStory, STORY_NOUN } from '../hints/hint.ts';
import { hintsOfStory } from '../hints/stories.ts';
import { surroundingsOf } from '../hints/surroundings.ts';
import { notePreambleAbove } from '../preamble.ts';
import { type BacklogEntry, Notes, type Source } from '../reader-types.ts';
import { excluded, OPEN, priorityOf, riskOf } from '../status-words.ts';
import { storyWithHash } from '../story-ids.ts';
import { boxesOf, warnOfStrayBoxes } from '../syntax/checkboxes.ts';
import { type Label, type LabelName, PLAN_FILE, valuesOf } from '../syntax/labels.ts';
import { lineEndOf } from '../syntax/lines.ts';
import { parseMarkdown } from '../syntax/markdown.ts';
import { setStatus, statusInLabels } from '../syntax/status-label.ts';
import { commandsOf, criterionOf, hasUnquotedCheck, idsOf, listOf } from '../syntax/label-values.ts';
import { warnOfUnreadItems } from '../syntax/unread-items.ts';
import { type WrittenStory, writtenStories } from '../syntax/written-stories.ts';
import { applyContracts } from './task-harbor.ts';

const GATES: ApprovalGate[] = ['plan', 'merge', 'wave'];
const HARBOR_STATUS =
  /Status[:*`_ ]{1,9}(UNPLANNED|PLANNING|PLAN_REVIEW|READY|IMPLEMENTING|QA|CODE_REVIEW|COMPLETE\b)/;
const STRUCK_CRITERION = /^~~[^~]+~~(?!\s*\p{L})/u;

export async function read(source: Source, notes: Notes): Promise<BacklogEntry[]> {
  const markdown = parseMarkdown(source.text, notes);
  const found = writtenStories(markdown, notes).map((written) => ({
    written,
    story: storyFrom(written, notes),
  }));
  const stories = found.map(({ story }) => story);
  notePreambleAbove(
    markdown,
    stories.map(({ lines }) => lines[0]),
    notes,
  );
  const around = surroundingsOf(markdown, new Set(found.flatMap(({ written }) => written.heading ?? [])));
  const find = finderOf([
    ...stories.map(({ id }): [string, string] => [id, id]),
    ...stories.map(({ id, title }): [string, string] => [title, id]),
  ]);
  matchIds(stories, find);
  for (const { story, written } of found) {
    const hints = story.status.state === 'done' ? [] : hintsOfStory(markdown, written, around);
    const hasStatus = written.labels.some(({ name }) => name === 'status');
    applyHints(story, hints, hasStatus ? 'label' : 'none', find, notes);
    await addPlan(story, written.labels, source, notes);
  }
  addBlocked(
    found.map(({ story, written: { prose, rows } }) => ({
      story,
      lines: [...prose, ...rows.flatMap((row) => row.prose)],
    })),
    find,
    notes,
  );
  await applyContracts(stories, source, notes);
  for (const story of stories) story.criteria = withoutStruck(story);

  // Landing sets the status and leaves a story's own boxes alone, so only those outside stories are stray.
  const boxes = boxesOf(markdown);
  const allOpen = stories.map(({ lines }) => ({ lines, status: OPEN }));
  warnOfStrayBoxes(
    markdown,
    boxes,
    allOpen.map((story) => ({ story })),
    notes,
  );
  const alsoRead = found.flatMap(({ written }) => written.labels.map(({ line }) => line));
  warnOfUnreadItems(markdown, { stories: allOpen, boxes, alsoRead }, '"## ID — Title"', notes);

  const [finished, open] = statusWordsOf(source.text);
  const lineEnd = lineEndOf(source.text);
  return found.map(({ story, written: { heading, labels } }) => ({
    story,
    ordering: story.dependsOn.length > 0 ? 'stated' : undefined,
    mark: (done) => setStatus(markdown, heading, labels, { done, word: done ? finished : open, lineEnd }),
  }));
}

export function statusWordsOf(text: string): [finished: string, open: string] {
  return HARBOR_STATUS.test(text) ? ['COMPLETE', 'UNPLANNED'] : ['done', 'todo'];
}

/** What its labels say, without its hints. */
export function storyFrom(
  { id, title, body, labels, lines, hasOwnId }: WrittenStory,
  notes = new Notes(),
): Story {
  const values = (name: LabelName): { line: number; text: string }[] =>
    labels.flatMap((label) => (label.name === name ? valuesOf(label) : []));
  const all = (name: LabelName, split: (text: string) => string[]): string[] => [
    ...new Set(values(name).flatMap(({ text }) => split(text))),
  ];
  const one = (name: LabelName): [text: string, line: number] => {
    const [value] = values(name);
    return [value?.text.replace(/^[*`]{1,2}|[*`]{1,2}$/g, '') ?? '', value?.line ?? lines[0]];
  };
  const [epic] = one('epic');
  const [blockedReason] = one('blockedReason');
  const status = statusInLabels(labels, notes);
  return storyWithHash(notes, {
    id,
    title,
    body,
    criteria: values('criteria').map((value) => criterionIn(value, notes)),
    dependsOn: hasOwnId ? all('dependencies', idsOf) : [],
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
    lines,
    status:
      blockedReason && status.state !== 'done' ? excluded(`it is blocked: ${blockedReason}`, false) : status,
  });
}

export function withoutStruck({ criteria, title }: Story): Criterion[] {
  const kept = criteria.filter(({ text }) => !STRUCK_CRITERION.test(text));
  return kept.length > 0 ? kept : [{ text: title }];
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
  const file = label && PLAN_FILE.exec(label.value.slice(0, 1000))?.[0];
  if (!file || story.status.state === 'done') return;
  const plan = (await source.read(`${source.folders[0]}/${file}`)) ?? (await source.read(file));
  notes.count('characters in its stories', plan?.length ?? 0);
  if (plan?.trim()) story.plan = plan;
  else
    notes.warn(label.line.number, `The plan ${file} is missing or empty, so ${story.id} is planned afresh.`);
}

/** `exp-1` means `EXP-1`, unless both exist, and `Task #2` means `2`. Words that are no ids make one title. */
function matchIds(stories: Story[], find: FindStory): void {
  const spellings = new Map(stories.map(({ id }) => [id.toLowerCase(), id]));
  const ids = new Set(stories.map(({ id }) => id));
  const isWord = (name: string): boolean => !ids.has(name) && /^\p{L}+$/u.test(name);
  for (const story of stories) {
    const names = story.dependsOn.flatMap((id) => {
      if (ids.has(id)) return id;
      return spellings.get(id.toLowerCase().replace(/^#/, '')) ?? (STORY_NOUN.test(id) ? [] : id);
    });
    const title = names.filter(isWord).join(' ');
    story.dependsOn = [...names.filter((name) => !isWord(name)), ...(title ? [find(title) ?? title] : [])];
  }
}
