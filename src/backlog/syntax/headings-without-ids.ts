// Stories under headings such as `## Task 1: Title`, `### 1. Title`, or a bare title with labels below it.
import { plainWords } from '../status-words.ts';
import { idFromText, occurrences } from '../story-ids.ts';
import { labelsIn } from './labels.ts';
import { type Heading, type Markdown, pathTo } from './markdown.ts';
import type { StorySection } from './story-headings.ts';

interface Named {
  heading: Heading;
  id: string | undefined;
  title: string;
}

const WITH_NOUN =
  /^(?:task|(?:user )?story|item|issue|ticket|feature|bug)\s#?(\p{L}{0,12}-?\d+(?:\.\d+)*[a-z]?)(?:[.:：)]|\s|$)[\s:—–-]{0,9}(.*)$/isu;
const NUMBERED =
  /^(?:(?:#|[Ss]tep )(\d{1,6})[.:]?|(\d{1,3}(?:\.\d{1,3})*)[.:)]|(\d{1,3}(?:\.\d{1,3})+))\s[\s:—–-]{0,9}(.+)$/su;
/** A document numbers these too. */
const CHAPTER =
  /^(overview|introduction|summary|background|context|motivation|problem( statement)?|(non )?goals?|scope|requirements|architecture|risks|assumptions|decisions|(open )?questions|notes?|references|appendix|glossary|legend|conventions|(table of )?contents)$/;
const LIST_OF_WORK = /^(\d+ )*((\w+ )?(tasks|backlog|stories|steps)|task list|to ?dos?|to do list)$/;

/** Whether a heading or a file is called what a list of tasks would be. */
export function isNameOfTaskList(text: string): boolean {
  return LIST_OF_WORK.test(plainWords(text.slice(0, 100)));
}

/** Those that `withIds` leave. Beside stories with ids, a number alone is a step or a chapter. */
export function headingsWithoutIds(
  markdown: Markdown,
  withIds: StorySection[],
  textOf: (heading: Heading) => string,
): StorySection[] {
  const taken = new Set(withIds.map(({ heading }) => heading));
  const holders = new Set(withIds.flatMap(({ heading }) => pathTo(heading)));
  const free = markdown.headings.filter(
    (heading) => !holders.has(heading) && !pathTo(heading).some((above) => taken.has(above)),
  );
  const matching = (pattern: RegExp): Named[] =>
    free.flatMap((heading) => {
      const [title, ...ids] = pattern.exec(textOf(heading))?.slice(1).reverse() ?? [];
      return title === undefined ? [] : { heading, id: ids.find(Boolean), title };
    });

  const withNoun = matching(WITH_NOUN);
  if (withNoun.length > 0) return withUniqueIds(outermost(withNoun), withIds);
  const numbered = withIds.every(({ id }) => /^\d/.test(id)) ? tasksAmong(matching(NUMBERED)) : [];
  const labelled = withIds.length === 0 ? withLabels(markdown, textOf) : [];
  // Where the labels are under other headings than the numbered ones, those number the steps.
  const isNumbered = new Set(numbered.map(({ heading }) => heading));
  const goesByNumber = labelled.length === 0 || labelled.some(({ heading }) => isNumbered.has(heading));
  return withUniqueIds(outermost(goesByNumber ? numbered : labelled), withIds);
}

/** `## 4. Tasks` is a chapter, as are those beside it. But `### Steps` may be a part of the story `## 4. Moor`. */
function tasksAmong(all: Named[]): Named[] {
  const isChapter = ({ title }: Named): boolean =>
    CHAPTER.test(plainWords(title.slice(0, 100))) || (isNameOfTaskList(title) && !title.includes(' '));
  const numbered = withoutChapters(all);
  const top = outermost(numbered);
  const isDocument = top.filter(isChapter).length * 2 >= top.length;
  const isNumbered = new Set(all.map(({ heading }) => heading));
  const isList = (heading: Heading): boolean =>
    heading.level > 1 &&
    isNameOfTaskList(heading.text) &&
    (isDocument || !pathTo(heading.parent).some((above) => isNumbered.has(above)));
  const listed = new Set(numbered.filter(({ heading }) => pathTo(heading.parent).some(isList)));
  const level = [...listed].reduce((least, { heading }) => Math.min(least, heading.level), Infinity);
  // Stories under "## Done" or "## Phase 2" stand beside those under "## To do".
  const isInChapter = ({ heading }: Named): boolean =>
    pathTo(heading).some((above) => above.level < level && isNumbered.has(above));
  const hasChapters = isDocument || listed.size > 0;
  return numbered.filter(
    (each) => !isChapter(each) && (listed.has(each) || !hasChapters || !isInChapter(each)),
  );
}

/** `## 1. Feed` only holds `### 1.1 Fetch it`. */
function withoutChapters(numbered: Named[]): Named[] {
  const ids = new Map<Heading | undefined, string | undefined>(
    numbered.map(({ heading, id }) => [heading, id]),
  );
  const chapters = new Set(
    numbered.flatMap(({ heading: { parent }, id }) =>
      id?.startsWith(`${ids.get(parent) ?? ''}.`) ? [parent] : [],
    ),
  );
  return numbered.filter(({ heading }) => !chapters.has(heading));
}

/** Only the innermost, since a phase may have a status too. */
function withLabels(markdown: Markdown, textOf: (heading: Heading) => string): Named[] {
  const labelled = markdown.headings.filter((heading, index) => {
    const ownEnd = Math.min(heading.last, (markdown.headings[index + 1]?.line.number ?? Infinity) - 1);
    const labels = heading.level > 1 ? labelsIn(markdown, heading.first, ownEnd) : [];
    return labels.some(({ name }) => name === 'priority' || name === 'criteria');
  });
  const holders = new Set(labelled.flatMap(({ parent }) => pathTo(parent)));
  return labelled.flatMap((heading) =>
    holders.has(heading) ? [] : { heading, id: undefined, title: textOf(heading) },
  );
}

function outermost(named: Named[]): Named[] {
  const headings = new Set(named.map(({ heading }) => heading));
  return named.filter(({ heading }) => !pathTo(heading.parent).some((above) => headings.has(above)));
}

/** Numbers often start again in each section. A story whose number is not its alone gets an id from its title. */
function withUniqueIds(named: Named[], withIds: StorySection[]): StorySection[] {
  const uses = new Map<string | undefined, number>();
  for (const { id } of [...named, ...withIds]) uses.set(id, (uses.get(id) ?? 0) + 1);
  const unique = occurrences();
  return named.map(({ heading, id, title }) => ({
    id: id !== undefined && uses.get(id) === 1 ? id : unique(idFromText(title)),
    title: title.trim(),
    heading,
    last: heading.last,
    hasOwnId: false,
  }));
}
