import type { ReactNode } from 'react';
import { hrefTo } from '../location.ts';

interface TabsProps {
  label: string;
  tabs: { id: string; name: string; shortcut?: string; amount?: number; isLive?: boolean }[];
  /** The first tab stands for any id that is not among them. */
  current: string;
  /** The part of the location that they share. */
  base: string[];
}

export function Tabs({ label, tabs, current, base }: TabsProps): ReactNode {
  const chosen = tabs.find(({ id }) => id === current) ?? tabs[0];
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ id, name, shortcut, amount = 0, isLive }) => (
        <a
          key={id}
          href={hrefTo(...base, id)}
          aria-current={id === chosen?.id ? 'page' : undefined}
          aria-keyshortcuts={shortcut}
        >
          {name}
          {amount > 0 && <span className="amount">{amount}</span>}
          {isLive && <span className="live-dot" role="img" aria-label="live" />}
        </a>
      ))}
    </nav>
  );
}
