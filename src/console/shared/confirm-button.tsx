import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Props {
  label: string;
  question: string;
  yes: string;
  no: string;
  /** The look of the button, and of the yes. */
  look?: 'danger' | 'primary' | 'plain';
  disabled?: boolean;
  onOpen?: () => void;
  onConfirm: () => void;
  /** The dialog closed with no answer, because the button was disabled or taken away. */
  onOvertaken?: () => void;
  /** Shown below the question. */
  children?: ComponentChildren;
}

/** A button that asks before an action that cannot be undone. Escape means no. */
export function ConfirmButton(props: Props): JSX.Element {
  const { label, look = 'danger', disabled = false, onOpen } = props;
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => setOpen(false), [disabled]);
  const open = (): void => {
    onOpen?.();
    setOpen(true);
  };
  return (
    <>
      <button type="button" class={look} disabled={disabled} onClick={open}>
        {label}
      </button>
      {isOpen && !disabled && <Dialog {...props} look={look} onClosed={() => setOpen(false)} />}
    </>
  );
}

function Dialog(props: Props & { onClosed: () => void }): JSX.Element {
  const { question, yes, no, look, children, onConfirm, onOvertaken, onClosed } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const isAnswered = useRef(false);
  const id = useId();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    return () => {
      if (!isAnswered.current) onOvertaken?.();
    };
  }, []);
  const close = (): void => {
    isAnswered.current = true;
    dialog.current?.close();
    onClosed();
  };
  const confirm = (): void => {
    close();
    onConfirm();
  };
  return (
    <dialog ref={dialog} class="card" aria-labelledby={id} onCancel={close} onClose={close}>
      <div class="stack">
        <h2 id={id}>{question}</h2>
        {children}
        <div class="row">
          <button type="button" class="end" onClick={close}>
            {no}
          </button>
          <button type="button" class={look === 'plain' ? 'primary' : look} onClick={confirm}>
            {yes}
          </button>
        </div>
      </div>
    </dialog>
  );
}
