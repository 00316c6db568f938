// Stories under headings such as `## Task 1: Title`, `### 1. Title`, or a bare title with labels below it.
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
const PROSE =
  /^(overview|introduction|summary|background|context|goals?|scope|notes?|references|appendix|glossary|legend|conventions|(table of )?contents)$/i;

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
      return title === undefined || PROSE.test(title) ? [] : { heading, id: ids.find(Boolean), title };
    });

  const withNoun = matching(WITH_NOUN);
  if (withNoun.length > 0) return withUniqueIds(outermost(withNoun), withIds);
  const numbered = withIds.every(({ id }) => /^\d/.test(id)) ? withoutChapters(matching(NUMBERED)) : [];
  const labelled = withIds.length === 0 ? withLabels(markdown, textOf) : [];
  // Where the labels are under other headings than the numbered ones, those number the steps.
  const isNumbered = new Set(numbered.map(({ heading }) => heading));
  const goesByNumber = labelled.length === 0 || labelled.some(({ heading }) => isNumbered.has(heading));
  return withUniqueIds(outermost(goesByNumber ? numbered : labelled), withIds);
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
