import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Concern } from '../../../client/review/types.ts';
import { describeFault, Refusal } from '../../../domain/refusal.ts';
import { Prose } from './text.tsx';

const ICONS = { high: CircleAlert, medium: TriangleAlert, low: Info };

interface CalloutProps {
  tone: Concern['level'];
  role?: 'alert';
  action?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone, role, action, children }: CalloutProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`callout ${tone}`} role={role}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

/** Each cause with its remedy. */
export function Faults({ error }: { error: Error }): ReactNode {
  const faults = error instanceof Refusal ? error.faults : [{ cause: error.message }];
  return (
    <Callout tone="high" role="alert">
      {faults.map(({ remedy, ...fault }, index) => (
        <div key={index} className="fault">
          <Prose className="cause" text={describeFault(fault)} />
          {remedy && <Prose text={remedy} />}
        </div>
      ))}
    </Callout>
  );
}

export function Empty({
  icon: Icon,
  title,
  text,
}: {
  icon: LucideIcon;
  title: string;
  text: string;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <Prose text={text} />
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="empty loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

/** What was read last stays on the screen while a later reading fails. */
export function Loaded<Value>(props: {
  query: UseQueryResult<Value>;
  children: (value: Value) => ReactNode;
}): ReactNode {
  const { data, error } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <Faults error={error} /> : <Loading />;
}
