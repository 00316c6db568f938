import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';

/** The browser's own dialog keeps the focus in, closes on Escape, and gives the focus back. */
export function Modal(props: { title: string; onClose: () => void; children: ReactNode }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('textarea, input[type=text], [type=submit]')?.focus();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={props.onClose}>
      <div className="row apart">
        <h2 id={heading}>{props.title}</h2>
        <button className="button icon" aria-label="Close" onClick={() => dialog.current?.close()}>
          <X />
        </button>
      </div>
      {props.children}
    </dialog>
  );
}
