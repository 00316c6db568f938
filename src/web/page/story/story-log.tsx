import { ScrollText } from 'lucide-react';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { lastLines, MOST_LOG_LINES } from '../../../client/review/last-lines.ts';
import type { ListedStory } from '../../../client/review/types.ts';
import { Empty, Loading } from '../parts/messages.tsx';
import { addressOf, offlineData, storyInSnapshot } from '../source.ts';

/** How `tidemill logs` marks its own lines. An agent's are indented further. */
const STYLES: [RegExp, string][] = [
  [/^== /, 'log-start'],
  [/^-- /, 'log-end'],
  [/^ {2}([\d:]{8} )?! /, 'log-error'],
];

/** It follows the end of the log until the person scrolls up. */
export function StoryLog({ story }: { story: ListedStory }): ReactNode {
  const lines = useLogLines(story);
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  if (!lines) return <Loading />;
  if (lines.length === 0)
    return <Empty icon={ScrollText} title="No log" text="No step of this story is on record." />;
  return (
    <pre
      ref={box}
      className="output log"
      role="log"
      aria-label={`Log of ${story.id}`}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        isAtEnd.current = scrollTop + clientHeight > scrollHeight - 40;
      }}
    >
      {lines.map((line, index) => (
        <span key={index} className={STYLES.find(([mark]) => mark.test(line))?.[1]}>
          {line}
          {'\n'}
        </span>
      ))}
    </pre>
  );
}

function useLogLines({ id, verbs }: ListedStory): string[] | undefined {
  const [lines, setLines] = useState(storyInSnapshot(id)?.log);
  // The stream ends with the story, so a retry or a revision needs another.
  const mayGoOn = verbs.includes('guide');
  useEffect(() => {
    if (offlineData) return undefined;
    const stream = new EventSource(addressOf('log', id));
    let received: string[] = [];
    const add = ({ data }: MessageEvent<string>): void =>
      setLines((received = lastLines([...received, ...(JSON.parse(data) as string[])], MOST_LOG_LINES)));
    // The browser connects again by itself, and the server then starts from the top.
    stream.addEventListener('open', () => (received = []));
    stream.addEventListener('lines', add);
    stream.addEventListener('end', (event) => {
      add(event as MessageEvent<string>);
      stream.close();
    });
    return () => stream.close();
  }, [id, mayGoOn]);
  return lines;
}
