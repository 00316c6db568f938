import { Waves } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListedStory, RunHeadline } from '../../../client/review/types.ts';
import { Callout, Empty } from '../parts/messages.tsx';
import { OutputBox, Prose } from '../parts/text.tsx';
import { columnsOf } from './board.tsx';

const TONES: Record<RunHeadline['state'], string> = {
  running: 'implementing',
  paused: 'medium',
  stopping: 'medium',
  interrupted: 'medium',
  stopped: 'low',
  finished: 'landed',
  refused: 'high',
};

export function RunBadge({ run: { state, standing } }: { run: RunHeadline }): ReactNode {
  return <span className={`badge ${TONES[state]}`}>{standing}</span>;
}

/** The board's columns as one bar. The words beside it say the same. */
export function ProgressBar({ stories }: { stories: ListedStory[] }): ReactNode {
  return (
    <span className="bar" aria-hidden>
      {columnsOf(stories)
        .toReversed()
        .map(
          ({ tone, stories: { length } }) =>
            length > 0 && <span key={tone} className={tone} style={{ flex: length }} />,
        )}
    </span>
  );
}

export function Conditions({ run: { conditions, refusal = '', state } }: { run: RunHeadline }): ReactNode {
  if (conditions.length === 0) return null;
  return (
    <Callout tone={state === 'refused' ? 'high' : 'low'}>
      <Prose text={conditions.join('\n')} />
      <OutputBox text={refusal} />
    </Callout>
  );
}

export function NoRun({ title }: { title: string }): ReactNode {
  return (
    <>
      <h1>{title}</h1>
      <Empty icon={Waves} title="No run yet" text="Start one with `tidemill run`, and it appears here." />
    </>
  );
}
