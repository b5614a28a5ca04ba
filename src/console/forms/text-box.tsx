import type { JSX, TargetedKeyboardEvent } from 'preact';
import { useState } from 'preact/hooks';

interface Props {
  id: string;
  value: string;
  onChange: (value: string) => void;
  masked?: boolean;
  /** Enter starts a new line. Otherwise it submits the form, and Shift+Enter starts one. */
  multiline?: boolean;
}

/**
 * A box that keeps text as it was typed or pasted. It is a `textarea` even when it is masked, since
 * an `input` turns line breaks into spaces.
 */
export function TextBox({ id, value, onChange, masked, multiline }: Props): JSX.Element {
  const [isShown, setShown] = useState(false);
  const submitOnEnter = (event: TargetedKeyboardEvent<HTMLTextAreaElement>): void => {
    if (multiline || event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  };
  return (
    <div class="text-box">
      <textarea
        id={id}
        class={`${multiline ? 'multiline' : ''} ${masked && !isShown ? 'masked' : ''}`}
        dir="auto"
        rows={multiline ? 2 : 1}
        value={value}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={submitOnEnter}
      />
      {masked && (
        <button type="button" class="quiet" onClick={() => setShown(!isShown)}>
          {isShown ? 'Hide' : 'Show'}
        </button>
      )}
    </div>
  );
}
