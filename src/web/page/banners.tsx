import type { ReactNode } from 'react';
import type { RunHeadline } from '../../client/review/types.ts';
import { ActionButton } from './actions/action-button.tsx';
import { Callout, Faults } from './parts/messages.tsx';

const MISSING = { server: 'The Temporal server is gone', worker: 'The worker is gone' };

/** Says what is gone. Each banner goes when the next reading finds it there again. */
export function Banners({ run, error }: { run: RunHeadline | undefined; error: Error | null }): ReactNode {
  if (error) return <Faults error={error} />;
  if (!run?.missing) return null;
  const restart = <ActionButton action={{ verb: 'restart-services' }}>Start it again</ActionButton>;
  return (
    <Callout tone="medium" role="alert" action={restart}>
      <strong>{MISSING[run.missing]}, so nothing moves.</strong> No work is lost.
    </Callout>
  );
}
