import { GitBranch, Keyboard, Moon, Plus, Sun, SunMoon, Waves } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { Overview } from '../../client/review/types.ts';
import { ActionButton } from './actions/action-button.tsx';
import { addForm } from './actions/forms.ts';
import { changeKept, useKept } from './kept-state.ts';
import { hrefTo } from './location.ts';
import { Modal } from './parts/modal.tsx';
import { Tabs } from './parts/tabs.tsx';
import { SHORTCUTS } from './shortcuts.ts';
import { offlineData } from './source.ts';

const THEMES = {
  system: { Icon: SunMoon, next: 'light' },
  light: { Icon: Sun, next: 'dark' },
  dark: { Icon: Moon, next: 'system' },
} as const;

export function TopBar({ overview, screen }: { overview: Overview | undefined; screen: string }): ReactNode {
  const waiting = overview && overview.asks.length + overview.toReview.length;
  const tabs = [
    { id: '', name: 'Review', shortcut: '1', amount: waiting },
    { id: 'run', name: 'Run', shortcut: '2', isLive: !offlineData && overview?.run?.state === 'running' },
    { id: 'stats', name: 'Statistics', shortcut: '3' },
  ];
  return (
    <header className="top-bar">
      <a className="brand" href={hrefTo()}>
        <span className="logo">
          <Waves />
        </span>
        <strong>{overview?.repository ?? 'Tidemill'}</strong>
      </a>
      {overview?.run && (
        <span className="branch">
          <GitBranch />
          {overview.branch}
        </span>
      )}
      <Tabs label="Screens" tabs={tabs} current={screen === 'story' ? '' : screen} base={[]} />
      <div className="row">
        {offlineData && (
          <span className="muted small">As of {new Date(offlineData.takenAt).toLocaleString()}</span>
        )}
        <ActionButton form={addForm} shortcut="c">
          <Plus /> Add story
        </ActionButton>
        <ThemeButton />
        <ShortcutsButton />
      </div>
    </header>
  );
}

function ThemeButton(): ReactNode {
  const theme = useKept('theme');
  const { Icon, next } = THEMES[theme];
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const label = `Theme: ${theme}`;
  return (
    <button
      className="button icon"
      aria-label={label}
      title={label}
      onClick={() => changeKept('theme', () => next)}
    >
      <Icon />
    </button>
  );
}

function ShortcutsButton(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        className="button icon not-on-phone"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts (?)"
        aria-keyshortcuts="?"
        onClick={() => setOpen(true)}
      >
        <Keyboard />
      </button>
      {isOpen && (
        <Modal title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <dl className="shortcuts">
            {SHORTCUTS.map(([keys, does]) => (
              <div key={does}>
                <dt>{does}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Modal>
      )}
    </>
  );
}
