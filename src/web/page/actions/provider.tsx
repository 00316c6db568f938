import { useQueryClient } from '@tanstack/react-query';
import { CircleCheck, X } from 'lucide-react';
import { createContext, type ReactNode, useEffect, useMemo, useState } from 'react';
import type { ActionResult, PageAction } from '../../action-schema.ts';
import { Faults } from '../parts/messages.tsx';
import { Prose, WebLink } from '../parts/text.tsx';
import { postAction } from '../source.ts';
import { FormDialog } from './form-dialog.tsx';
import type { ActionForm } from './forms.ts';

export interface PageActions {
  /** Sends the action at once, and shows what became of it. */
  send: (action: PageAction) => Promise<void>;
  /** Asks first. */
  open: (form: ActionForm) => void;
}

const TOAST_MS = 8000;

export const ActionsContext = createContext<PageActions | undefined>(undefined);

export function ActionsProvider({ children }: { children: ReactNode }): ReactNode {
  const client = useQueryClient();
  const [form, open] = useState<ActionForm>();
  const [toast, setToast] = useState<ActionResult | Error>();
  const actions = useMemo(() => {
    const perform = async (action: PageAction, signal?: AbortSignal): Promise<void> => {
      const result = await postAction(action, signal);
      await client.invalidateQueries({ queryKey: ['overview'] });
      setToast(result);
    };
    const send = (action: PageAction): Promise<void> =>
      perform(action).catch((error: unknown) => setToast(error as Error));
    return { perform, send, open };
  }, [client]);

  useEffect(() => {
    // A refusal and a link stay until they are dismissed.
    if (!toast || toast instanceof Error || toast.links.length > 0) return undefined;
    const timer = setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <ActionsContext value={actions}>
      {children}
      {form && (
        <FormDialog
          form={form}
          perform={actions.perform}
          onClose={() => open(undefined)}
          onLateError={setToast}
        />
      )}
      <div role="status" className="toasts">
        {toast && (
          <div className="toast">
            {toast instanceof Error ? <Faults error={toast} /> : <Done {...toast} />}
            <button className="button icon" aria-label="Dismiss" onClick={() => setToast(undefined)}>
              <X />
            </button>
          </div>
        )}
      </div>
    </ActionsContext>
  );
}

function Done({ lines, links }: ActionResult): ReactNode {
  return (
    <div className="callout landed">
      <CircleCheck />
      <div>
        <Prose text={lines.join('\n')} />
        {links.map((link) => (
          <WebLink key={link} href={link}>
            {link}
          </WebLink>
        ))}
      </div>
    </div>
  );
}
