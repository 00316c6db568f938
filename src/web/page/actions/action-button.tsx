import { type ReactNode, use, useTransition } from 'react';
import type { PageAction } from '../../action-schema.ts';
import { offlineData } from '../source.ts';
import type { ActionForm } from './forms.ts';
import { ActionsContext } from './provider.tsx';

type ActionButtonProps = ({ form: ActionForm } | { action: PageAction }) & {
  className?: string;
  shortcut?: string;
  title?: string;
  disabled?: boolean;
  children: ReactNode;
};

/** Opens its form, or sends its action at once. An offline file has none. */
export function ActionButton(props: ActionButtonProps): ReactNode {
  const { className = '', shortcut, title, disabled, children } = props;
  const [send, isPending] = useSending();
  const actions = use(ActionsContext);
  if (offlineData) return null;
  return (
    <button
      type="button"
      className={`button ${className}`}
      title={title}
      aria-keyshortcuts={shortcut}
      disabled={disabled}
      aria-disabled={isPending}
      onClick={() => ('form' in props ? actions?.open(props.form) : send(props.action))}
    >
      {children}
    </button>
  );
}

/** Sends one action at a time. */
export function useSending(): [send: (action: PageAction) => void, isPending: boolean] {
  const actions = use(ActionsContext);
  const [isPending, start] = useTransition();
  return [(action) => (isPending ? undefined : start(() => actions?.send(action))), isPending];
}
