import { ExternalLink, Pause, Play, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BudgetMeter, ListedStory, Overview, RunHeadline } from '../../../client/review/types.ts';
import { ActionButton } from '../actions/action-button.tsx';
import { stopForm } from '../actions/forms.ts';
import { Blocks } from '../parts/blocks.tsx';
import { Loaded } from '../parts/messages.tsx';
import { Tabs } from '../parts/tabs.tsx';
import { WebLink } from '../parts/text.tsx';
import { useReading } from '../source.ts';
import { Board } from './board.tsx';
import { DependencyGraph } from './dependency-graph.tsx';
import { Conditions, NoRun, RunBadge } from './headline.tsx';
import { TimelineChart } from './timeline-chart.tsx';

const TABS = [
  { id: 'board', name: 'Board' },
  { id: 'dependencies', name: 'Dependencies' },
  { id: 'timeline', name: 'Timeline' },
  { id: 'report', name: 'Report' },
];

export function RunScreen({
  overview: { run, stories },
  tab,
}: {
  overview: Overview;
  tab: string;
}): ReactNode {
  if (!run) return <NoRun title="Run" />;
  return (
    <>
      <div className="row apart">
        <div className="row">
          <h1>Run</h1>
          <RunBadge run={run} />
          <span className="muted">{run.progress}</span>
        </div>
        <RunButtons run={run} />
      </div>
      <Conditions run={run} />
      <Figures meters={run.meters} />
      <Tabs label="Views of the run" tabs={TABS} current={tab} base={['run']} />
      {viewOf(tab, stories)}
    </>
  );
}

export function Figures({ meters }: { meters: BudgetMeter[] }): ReactNode {
  return (
    <dl className="figures">
      {meters.map(({ name, used, ceiling, share }) => (
        <div key={name} className="card">
          <dt>{name}</dt>
          <dd>
            <strong>{used}</strong> {ceiling && <span className="muted">of {ceiling}</span>}
            {share !== undefined && (
              <span className="bar" aria-hidden>
                <span className="accent" style={{ width: `${share * 100}%` }} />
              </span>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function RunButtons({ run: { state, isLive, webUi } }: { run: RunHeadline }): ReactNode {
  return (
    <div className="row">
      {webUi && (
        <WebLink className="button quiet" href={webUi}>
          Web UI <ExternalLink />
        </WebLink>
      )}
      {state === 'running' && (
        <ActionButton action={{ verb: 'pause' }}>
          <Pause /> Pause
        </ActionButton>
      )}
      {state === 'paused' && (
        <ActionButton action={{ verb: 'resume' }} className="primary">
          <Play /> Resume
        </ActionButton>
      )}
      {isLive && (
        <ActionButton form={stopForm}>
          <Square /> Stop
        </ActionButton>
      )}
    </div>
  );
}

function viewOf(tab: string, stories: ListedStory[]): ReactNode {
  switch (tab) {
    case 'dependencies':
      return <DependencyGraph stories={stories.filter(({ isInRun }) => isInRun)} />;
    case 'timeline':
      return <TimelineChart />;
    case 'report':
      return <RunReport />;
    default:
      return <Board stories={stories} />;
  }
}

function RunReport(): ReactNode {
  return <Loaded query={useReading('report')}>{(blocks) => <Blocks blocks={blocks} />}</Loaded>;
}
