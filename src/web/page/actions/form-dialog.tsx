import { useMutation } from '@tanstack/react-query';
import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { PageAction } from '../../action-schema.ts';
import { Faults } from '../parts/messages.tsx';
import { Modal } from '../parts/modal.tsx';
import { OutputBox, Prose } from '../parts/text.tsx';
import type { ActionForm, FormField } from './forms.ts';

interface FormDialogProps {
  form: ActionForm;
  perform: (action: PageAction, signal?: AbortSignal) => Promise<void>;
  onClose: () => void;
  /** For a refusal that comes after the form has closed. */
  onLateError: (error: Error) => void;
}

/** A refusal is shown in the form, so that what was typed is not lost. */
export function FormDialog({ form, perform, onClose, onLateError }: FormDialogProps): ReactNode {
  const { title, explanation, preview = '', fields = [], button, isDangerous, meanwhile } = form;
  const element = useRef<HTMLFormElement>(null);
  const [closed] = useState(() => new AbortController());
  const close = (): void => element.current?.closest('dialog')?.close();
  const { mutate, isPending, error } = useMutation({
    mutationFn: (values: FormData) => {
      const action = form.action((name) => (values.get(name) as string | null)?.trim() ?? '');
      return perform(action, meanwhile ? closed.signal : undefined);
    },
    onError: (refusal) => {
      if (closed.signal.aborted && !meanwhile) onLateError(refusal);
    },
    onSuccess: () => {
      form.onDone?.();
      close();
    },
  });
  return (
    <Modal
      title={title}
      onClose={() => {
        closed.abort();
        onClose();
      }}
    >
      <form
        ref={element}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isPending) mutate(new FormData(event.currentTarget));
        }}
      >
        <Prose className="muted" text={explanation} />
        <OutputBox text={preview} />
        {fields.map((field) => (
          <Field key={field.name} {...field} />
        ))}
        {error && <Faults error={error} />}
        <div className="row end">
          {isPending && <span className="muted">{meanwhile}</span>}
          <button type="button" className="button" onClick={close} disabled={isPending && !meanwhile}>
            Cancel
          </button>
          <button
            type="submit"
            className={`button ${isDangerous ? 'danger' : 'primary'}`}
            aria-disabled={isPending}
          >
            {isPending && <LoaderCircle className="spin" />}
            {button}
          </button>
        </div>
      </form>
    </Modal>
  );
}

function Field({ name, label, kind, isRequired, initial }: FormField): ReactNode {
  if (kind === 'tick')
    return (
      <label className="row">
        <input type="checkbox" name={name} /> {label}
      </label>
    );
  return (
    <label className="field">
      <span>
        {label} {!isRequired && <span className="muted">(optional)</span>}
      </span>
      {kind === 'text' ? (
        <textarea name={name} required={isRequired} defaultValue={initial} rows={3} />
      ) : (
        <input type="text" name={name} required={isRequired} autoComplete="off" />
      )}
    </label>
  );
}
