import type { ProposedStory } from '../domain/agent-reply.ts';
import { HOME_REPOSITORY, newStory, type Story } from '../domain/story.ts';
import { clip, codeSpan, oneLine, withoutControls } from '../domain/text.ts';
import { storyFrom } from './formats/tidemill.ts';
import { hintsInDetails } from './hints/details.ts';
import { hintsInTitle } from './hints/titles.ts';
import { Notes } from './reader-types.ts';
import { slugOf } from './story-ids.ts';
import { parseMarkdown } from './syntax/markdown.ts';
import { writtenStories } from './syntax/written-stories.ts';
import { writeBody, writeCriterion } from './syntax/label-values.ts';

export const LONGEST_INERT_TITLE = 150;

/** A BACKLOG.md that reads back as these stories. No title, body or criterion can come back as a label or check. */
export function renderBacklog(title: string, stories: Story[]): string {
  return [
    `# ${inertTitle(oneLine(title)).replaceAll(':', '\\:')}\n`,
    ...stories.map((story) => renderStory(story)),
  ].join('\n');
}

/** An agent's proposal as the story that `renderBacklog` would bring back, hash included. */
export function storyFromProposal(proposed: ProposedStory): Story {
  const draft = newStory({
    id: usableId(proposed.id),
    title: inertTitle(oneLine(proposed.title)) || usableId(proposed.id),
    hash: '',
    body: withoutControls(proposed.body),
    criteria: proposed.criteria.map((text) => ({ text: oneLine(text, Infinity) })).filter(({ text }) => text),
    dependsOn: proposed.dependsOn.map(usableId),
    paths: proposed.paths.map((glob) => oneLine(glob, Infinity)).filter(Boolean),
    closes: proposed.closes.map(usableId),
  });
  const [written] = writtenStories(parseMarkdown(renderStory(draft)), new Notes());
  if (!written) throw new Error(`The story ${draft.id} does not read back`);
  return { ...storyFrom(written), lines: draft.lines };
}

/** As code, a title such as "Show jobs (blocked)" says nothing about the story's status. */
export function inertTitle(title: string): string {
  return hintsInTitle(title, 0).length > 0 ? codeSpan(clip(title, LONGEST_INERT_TITLE)) : title;
}

/** `lead` is what its heading has before the title, and `todo` is the file's word for an open story. */
export function renderStory(story: Story, lead = `## ${story.id} — `, todo = 'todo'): string {
  const { status } = story;
  const usual = newStory({ id: '', title: '', hash: '' });
  const labels = {
    Status: status.state === 'done' ? 'done' : todo,
    'Blocked reason': status.state === 'excluded' ? status.reason : '',
    Priority: story.priority === usual.priority ? '' : String(story.priority),
    Risk: story.risk === usual.risk ? '' : story.risk,
    Epic: story.epic ?? '',
    Repo: story.repository === HOME_REPOSITORY ? '' : story.repository,
    Dependencies: story.dependsOn.join(', '),
    Paths: story.paths.map(codeSpan).join(', '),
    Allow: story.allow.map(codeSpan).join(', '),
    Reproduce: story.reproduce.map(codeSpan).join(', '),
    Approve: story.approve.join(', '),
    Closes: story.closes.join(', '),
    'Held by': story.heldBy.join(', '),
  };
  const [only, second] = story.criteria;
  const criteria = second || only?.check || only?.text !== story.title ? story.criteria : [];
  const list = [
    ...Object.entries(labels).flatMap(([name, value]) =>
      value ? `- **${name}:** ${value.replace(/[\r\n]+/g, ' ')}` : [],
    ),
    ...(criteria.length > 0 ? ['- **Acceptance criteria:**'] : []),
    ...criteria.map((criterion) => `  - ${writeCriterion(criterion)}`),
  ];
  // A closing `#` is not part of a heading, so a title that ends in one gets another.
  const title = oneLine(story.title).replace(/#$/, '# #');
  return `${[`${lead}${title}`, inertBody(story.body), list.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

/** As it is, or as a quotation if some of it could be read as more than text. */
export function inertBody(body: string): string {
  return writeBody(
    body,
    hintsInDetails(parseMarkdown(body).lines).length > 0 || /\*\*|~~|blocks[*_]*:/i.test(body),
  );
}

function usableId(id: string): string {
  const isUsable = /^[\p{L}\p{N}]+([._-][\p{L}\p{N}]+)*$/u.test(id) && id.length <= 80;
  const usable = isUsable ? id : slugOf(id);
  // These words mean something else in a list of ids.
  return /^(|and|none)$/i.test(usable) ? `${usable}0` : usable;
}
