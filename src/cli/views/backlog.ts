import { commandsInStory } from '../../client/report/backlog-json.ts';
import { chainLengths, directDependants, type Wave } from '../../domain/story-graph.ts';
import type { Backlog, Story } from '../../domain/story.ts';
import { count, oneLine, paragraphs, unicodeEscape } from '../../domain/text.ts';

const LISTED_IDS = 12;
const ID_COLUMN = 32;

export function overviewOf(backlog: Backlog, waves: Wave[]): string {
  const { stories, preamble } = backlog;
  const byId = new Map(stories.map((story) => [story.id, story]));
  const inState = (state: string): Story[] => stories.filter(({ status }) => status.state === state);
  const awaited = (story: Story): string[] =>
    story.dependsOn.filter((id) => byId.get(id)?.status.state !== 'done');
  const [open, done, excluded] = [inState('open'), inState('done'), inState('excluded')];
  const width = [...open, ...excluded].reduce(
    (most, { id }) => Math.min(ID_COLUMN, Math.max(most, id.length)),
    0,
  );
  const row = (story: Story, remark: string): string =>
    `  ${story.id.padEnd(width)}  ${oneLine(story.title, 80)}${remark && `  (${oneLine(remark, 300)})`}`;
  const openRow = (story: Story): string => {
    const waits = [...awaited(story), ...story.heldBy];
    const after = waits.length > 0 && `after ${someOf(waits)}`;
    return row(
      story,
      [after, story.questions.length > 0 && 'asks a person first'].filter(Boolean).join('; '),
    );
  };
  const ready = open
    .filter((story) => awaited(story).length + story.heldBy.length === 0)
    .sort((a, b) => a.priority - b.priority);
  const chain = longestChain(open);
  const counts = `${open.length} open, ${done.length} done, ${excluded.length} excluded`;

  const source = `${oneLine(backlog.path, Infinity)} (${backlog.format})`;
  return paragraphs(
    [`${source}: ${count(stories.length, 'story', 'stories')}, ${counts}`],
    preamble
      ? [
          `Every agent gets the text above the stories (${count(preamble.split('\n').length, 'line')}): ${oneLine(preamble, 60)}`,
        ]
      : [],
    ...waves.map(({ name, stories }) =>
      titled(`Wave ${oneLine(name)}`, stories.flatMap((id) => byId.get(id) ?? []).map(openRow)),
    ),
    titled(
      'Excluded',
      excluded.map((story) => row(story, exclusionOf(story))),
    ),
    titled(
      'Commands that this backlog has Tidemill run',
      [...open, ...excluded].flatMap((story) =>
        commandsInStory(story).map((command) => `  ${story.id.padEnd(width)}  ${withEscapes(command)}`),
      ),
    ),
    open.length === 0
      ? ['Nothing is left to run.']
      : [
          `Longest chain: ${count(chain.length, 'story', 'stories')} (${someOf(chain, ' → ')})`,
          `Can start now: ${someOf(ready.map(({ id }) => id)) || 'none'}`,
          ...(backlog.order === 'infer'
            ? ['An agent will propose further dependencies when the run starts.']
            : []),
        ],
  );
}

function longestChain(open: Story[]): string[] {
  const lengths = chainLengths(open);
  const dependantsOf = directDependants(open);
  const chain: string[] = [];
  for (let next = [...lengths.keys()]; next.length > 0;) {
    const id = next.reduce((best, each) =>
      (lengths.get(each) ?? 0) > (lengths.get(best) ?? 0) ? each : best,
    );
    chain.push(id);
    next = dependantsOf(id);
  }
  return chain;
}

function exclusionOf({ status }: Story): string {
  return status.state === 'excluded'
    ? `${status.reason}${status.runsIfNamed ? '; --story runs it' : ''}`
    : '';
}

function titled(title: string, rows: string[]): string[] {
  return rows.length > 0 ? [title, ...rows] : [];
}

function someOf(ids: string[], separator = ', '): string {
  const rest = ids.length > LISTED_IDS ? [`${ids.length - LISTED_IDS} more`] : [];
  return oneLine([...ids.slice(0, LISTED_IDS), ...rest].join(separator), Infinity);
}

/** Shows control characters instead of dropping them: a command must be seen whole. */
function withEscapes(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\n' ? '\\n' : unicodeEscape(character),
  );
}
