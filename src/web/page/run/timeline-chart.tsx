import { ChartGantt } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatDuration } from '../../../client/report/format-values.ts';
import type { Timeline, TimelineBar } from '../../../client/review/types.ts';
import { hrefTo } from '../location.ts';
import { Empty, Loaded } from '../parts/messages.tsx';
import { usePaged } from '../parts/paged.tsx';
import { useReading } from '../source.ts';

const KINDS: TimelineBar['kind'][] = ['planning', 'implementing', 'checking', 'judging', 'merging', 'failed'];
const TICKS = [0, 0.25, 0.5, 0.75];

export function TimelineChart(): ReactNode {
  return <Loaded query={useReading('timeline')}>{(timeline) => <Lanes {...timeline} />}</Loaded>;
}

export function Legend({ names }: { names: string[] }): ReactNode {
  return (
    <div className="row legend">
      {names.map((name) => (
        <span key={name}>
          <span className={`dot ${name}`} /> {name}
        </span>
      ))}
    </div>
  );
}

function Lanes({ length, lanes }: Timeline): ReactNode {
  const [shown, more] = usePaged(lanes);
  if (lanes.length === 0)
    return <Empty icon={ChartGantt} title="No steps" text="This run has none on record." />;
  const percent = (ms: number): string => `${(ms / length) * 100}%`;
  return (
    <div className="card timeline" role="group" aria-label="Timeline">
      <Legend names={KINDS} />
      <div className="lane">
        <span />
        <div className="ticks">
          {TICKS.map((share) => (
            <span key={share}>{formatDuration(length * share)}</span>
          ))}
        </div>
      </div>
      {shown.map(({ name, story, bars }, lane) => (
        <div key={lane} className="lane">
          <a className="story-id one-line" href={story && hrefTo('story', story, 'attempts')}>
            {name}
          </a>
          <div className="track">
            {bars.map(({ from, to, kind, label }, index) => (
              <span
                key={index}
                role="img"
                title={label}
                className={kind}
                style={{ left: percent(from), width: percent(to - from) }}
              />
            ))}
          </div>
        </div>
      ))}
      {more}
    </div>
  );
}
