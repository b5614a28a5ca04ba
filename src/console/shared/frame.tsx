import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useSession } from '../sign-in/session.js';
import { FILES_URL } from './addresses.js';
import { isolated } from './direction.js';
import { useKeptScroll } from './use-kept-scroll.js';

/** The page's own name, as the server gave it. */
const PAGE_NAME = document.title;

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <img src={`${FILES_URL}icon.svg`} alt="" width={26} height={26} />
      {PAGE_NAME}
    </span>
  );
}

interface FrameProps {
  nav?: ComponentChildren;
  /** Shown beside who is signed in. */
  badge?: ComponentChildren;
  children: ComponentChildren;
}

/** What surrounds every screen. The notice of an outage stays in view however far one scrolls. */
export function Frame({ nav, badge, children }: FrameProps): JSX.Element {
  const { account, outage, signOut } = useSession();
  useKeptScroll();
  return (
    <>
      <header class="bar">
        <div>
          <Brand />
          {nav}
          <div class="account">
            {badge}
            <bdi class="who" title={`Signed in as ${isolated(account.id)}`}>
              {account.name ?? account.id}
            </bdi>
            <button type="button" class="quiet" onClick={signOut}>
              Sign out
            </button>
          </div>
        </div>
      </header>
      {outage && (
        <div class="outage" role="alert">
          {outage} What you see may be out of date. Trying again…
        </div>
      )}
      <main class="stack">{children}</main>
    </>
  );
}

/** A screen's title. It names the tab, and takes the focus when the screen opens. */
export function Heading({ title, hint }: { title: string; hint?: string }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), []);
  useLayoutEffect(() => {
    document.title = `${isolated(title)} · ${PAGE_NAME}`;
    return () => void (document.title = PAGE_NAME);
  }, [title]);
  return (
    <div>
      <h1 ref={heading} tabIndex={-1} class="prose" dir="auto">
        {title}
      </h1>
      {hint && <p class="muted">{hint}</p>}
    </div>
  );
}
