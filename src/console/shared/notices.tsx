import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Action } from './use-action.js';
import type { Polled } from './use-polled.js';

export type Tone = 'green' | 'amber' | 'red' | 'blue' | 'grey';

interface Toned {
  tone: Tone;
  children: ComponentChildren;
}

export function Badge({ tone, children }: Toned): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone, children }: Toned): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === 'red' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

/** A notice that takes the focus, and so comes into view, in place of a control that has gone. */
export function FocusedNotice(props: Toned): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <div ref={box} tabIndex={-1}>
      <Notice {...props} />
    </div>
  );
}

export function Loading(): JSX.Element {
  return (
    <div class="placeholder stack tight muted" role="status">
      <div class="spinner" />
      Loading…
    </div>
  );
}

export function Empty({ title, hint }: { title: string; hint: string }): JSX.Element {
  return (
    <div class="card placeholder stack tight">
      <h2>{title}</h2>
      <p class="muted">{hint}</p>
    </div>
  );
}

/** Why there is nothing to show yet, or why the server now refuses. The frame shows an outage. */
export function ReadStatus({ of }: { of: Polled<unknown> }): JSX.Element | null {
  if (of.error?.isRefusal) return <Notice tone="red">{of.error.message}</Notice>;
  return of.value === undefined ? <Loading /> : null;
}

/** What became of a request, until it has succeeded. `pending` is such as "Being checked…". */
export function ActionStatus({ of, pending }: { of: Action; pending: string }): JSX.Element | null {
  if (of.isBusy) {
    return (
      <Notice tone={of.phase === 'slow' ? 'amber' : 'blue'}>
        {pending}{' '}
        {of.phase === 'slow' && 'The server has not replied yet. This page keeps waiting.'}
      </Notice>
    );
  }
  if (!of.error) return null;
  return (
    <Notice tone="red">
      {of.error.message} {!of.error.isRefusal && 'It is not known whether this took effect.'}
    </Notice>
  );
}
