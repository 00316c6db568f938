import picocolors from 'picocolors';
import { waysToSettle } from '../../client/report/summaries.ts';
import type { Status } from '../../client/runs/read-status.ts';
import { countLanded, isAtWork } from '../../domain/run-view-helpers.ts';
import type { StoryState, StoryView } from '../../domain/run-view.ts';
import { count, oneLine } from '../../domain/text.ts';
import { askHeading } from './asks.ts';
import { fit } from './columns.ts';
import { conditions, headline, storyTable } from './status.ts';

export interface Screen {
  width: number;
  height: number;
  coloured: boolean;
  /** The last line: which keys do what. */
  footer: string;
}

type Colour = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan' | 'reset';
type Line = [Colour, string];

const COLOURS: Partial<Record<StoryState, Colour>> = {
  landed: 'green',
  reverted: 'green',
  asking: 'yellow',
  parked: 'red',
  blocked: 'red',
};
const MOST_ASKS = 3;
const BAR_WIDTH = 20;

/** One frame of the live table. It never exceeds the window, since what has scrolled away cannot be redrawn. */
export function liveFrame(status: Status, actions: Map<string, string>, screen: Screen, now: number): string {
  const top: Line[] = [
    ...askSummary(status),
    ['bold', headline(status, now)],
    ...progressBar(status.view.stories),
    ...conditions(status).map((text): Line => ['yellow', oneLine(text, 400)]),
  ];
  const room = Math.max(screen.height - 2, 1);
  const body = [...top, ...table(status, actions, room - top.length, now)].slice(0, room);
  const paint = picocolors.createColors(screen.coloured);
  const footer: Line = ['dim', screen.footer];
  return [...body, footer].map(([colour, text]) => paint[colour](fit(text, screen.width - 1))).join('\n');
}

function askSummary({ view: { asks } }: Status): Line[] {
  const shown = asks.slice(0, MOST_ASKS).flatMap((ask): Line[] => [
    ['yellow', `${askHeading(ask)} ${oneLine(ask.text)}`],
    ['dim', waysToSettle(ask).reduce((line, { command }) => `${line}  ${command}`, '')],
  ]);
  const more: Line = ['yellow', `and ${count(asks.length - MOST_ASKS, 'more ask')}: tidemill status`];
  return asks.length > MOST_ASKS ? [...shown, more] : shown;
}

function progressBar(stories: StoryView[]): Line[] {
  const { selected, landed } = countLanded(stories);
  if (selected === 0) return [];
  const share = landed / selected;
  const bar = '█'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  return [['green', `${bar} ${Math.floor(share * 100)}%`]];
}

function table(status: Status, actions: Map<string, string>, room: number, now: number): Line[] {
  const selected = status.view.stories.filter((story) => story.selected);
  if (selected.length === 0) return [];
  const places = selected.length < room ? selected.length : Math.max(room - 2, 0);
  const chosen = new Set(selected.toSorted((a, b) => rank(a) - rank(b)).slice(0, places));
  const shown = selected.filter((story) => chosen.has(story));
  const [heading = '', ...rows] = storyTable(status, shown, actions, now);
  const lines = shown.map((story, i): Line => [colourOf(story), rows[i] ?? '']);
  const more: Line[] = places < selected.length ? [['dim', `and ${selected.length - places} more`]] : [];
  return [['dim', heading], ...lines, ...more];
}

/** Which stories keep their line when not all fit. */
function rank(story: StoryView): number {
  if (isAtWork(story) || story.state === 'asking') return 0;
  if (story.state === 'parked') return 1;
  return story.state === 'waiting' ? 2 : 3;
}

function colourOf(story: StoryView): Colour {
  return isAtWork(story) ? 'cyan' : (COLOURS[story.state] ?? 'reset');
}
