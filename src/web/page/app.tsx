import { type ReactNode, useEffect, useRef } from 'react';
import type { Overview } from '../../client/review/types.ts';
import { Banners } from './banners.tsx';
import { InboxScreen } from './inbox/inbox.tsx';
import { useLocationParts } from './location.ts';
import { Loading } from './parts/messages.tsx';
import { RunScreen } from './run/run-screen.tsx';
import { useReading } from './source.ts';
import { StatsScreen } from './stats.tsx';
import { StoryScreen } from './story/story-screen.tsx';
import { TopBar } from './top-bar.tsx';

export function App(): ReactNode {
  const { data: overview, error } = useReading('overview');
  const [screen = '', ...rest] = useLocationParts();
  const story = screen === 'story' ? rest[0] : undefined;
  const main = useRef<HTMLElement>(null);
  const asks = overview?.asks.length ?? 0;

  useEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [screen, story]);
  useEffect(() => {
    const names = [story, overview?.repository, 'Tidemill'].filter(Boolean);
    document.title = `${asks > 0 ? `(${asks}) ` : ''}${names.join(' · ')}`;
  }, [asks, story, overview?.repository]);

  return (
    <>
      <TopBar overview={overview} screen={screen} />
      <main ref={main} tabIndex={-1} className={story === undefined ? 'narrow' : 'wide'}>
        <Banners run={overview?.run} error={error} />
        {overview ? screenOf(overview, screen, rest) : !error && <Loading />}
      </main>
    </>
  );
}

function screenOf(overview: Overview, screen: string, [first = '', second = '']: string[]): ReactNode {
  switch (screen) {
    case 'story':
      return <StoryScreen key={first} overview={overview} id={first} tab={second} />;
    case 'run':
      return <RunScreen overview={overview} tab={first} />;
    case 'stats':
      return <StatsScreen />;
    default:
      return <InboxScreen overview={overview} />;
  }
}
