import type { ReactNode } from 'react';
import { formatCost } from '../../client/report/format-values.ts';
import type { StatsReview } from '../../client/review/types.ts';
import type { RunStats } from '../../client/stats.ts';
import { Blocks } from './parts/blocks.tsx';
import { Loaded } from './parts/messages.tsx';
import { NoRun } from './run/headline.tsx';
import { Figures } from './run/run-screen.tsx';
import { Legend } from './run/timeline-chart.tsx';
import { useReading } from './source.ts';

const MOST_RUNS = 12;

export function StatsScreen(): ReactNode {
  return <Loaded query={useReading('stats')}>{(stats) => <Statistics {...stats} />}</Loaded>;
}

function Statistics({ figures: { runs, stories, history }, tables }: StatsReview): ReactNode {
  if (runs === 0) return <NoRun title="Statistics" />;
  const shares: [name: string, part: number, whole: number][] = [
    ['Stories landed', stories.landed, stories.total],
    ['At the first attempt', stories.firstAttempt, stories.landed],
    ['Revised later', stories.revised, stories.landed],
    ['Reverted later', stories.reverted, stories.landed],
  ];
  return (
    <>
      <h1>Statistics</h1>
      <Figures
        meters={shares.map(([name, part, whole]) => ({
          name,
          used: String(part),
          ceiling: String(whole),
          share: part / whole || 0,
        }))}
      />
      <LatestRuns runs={history.slice(-MOST_RUNS).reverse()} />
      <Blocks blocks={tables} />
    </>
  );
}

function LatestRuns({ runs }: { runs: RunStats[] }): ReactNode {
  const most = Math.max(1, ...runs.map(({ landed, parked }) => landed + parked));
  return (
    <section className="card latest-runs" aria-label="Latest runs">
      <div className="row apart">
        <h2>Latest runs</h2>
        <Legend names={['landed', 'parked']} />
      </div>
      {runs.map(({ id, startedAt, landed, parked, usage }) => (
        <div key={id} className="run-line">
          <span className="muted">
            {startedAt && new Date(startedAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}
          </span>
          <span className="bar" aria-hidden>
            <span className="landed" style={{ width: `${(landed / most) * 100}%` }} />
            <span className="parked" style={{ width: `${(parked / most) * 100}%` }} />
          </span>
          <span>
            {landed} landed{parked > 0 && `, ${parked} parked`}
          </span>
          <span className="cost">{formatCost(usage)}</span>
        </div>
      ))}
    </section>
  );
}
