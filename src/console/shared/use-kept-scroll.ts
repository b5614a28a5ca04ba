import { useLayoutEffect, useRef } from 'preact/hooks';
import { keep, kept } from './kept.js';
import { useRoute } from './route.js';

const OWN_MOVES = ['wheel', 'touchstart', 'keydown', 'pointerdown'];

history.scrollRestoration = 'manual';

/** Returns to where a screen was left. The browser cannot, since a list is read after its screen opens. */
export function useKeptScroll(): void {
  const path = useRoute().path.join('/');
  const lastPath = useRef(path);
  const { hash } = location;
  useLayoutEffect(() => {
    const key = `scroll ${hash}`;
    // Another filter of the same screen leaves the page where it is.
    let target = kept<number>(key) ?? (path === lastPath.current ? undefined : 0);
    lastPath.current = path;
    const restore = (): void => {
      if (target === undefined) return;
      scrollTo(0, target);
      if (scrollY >= target - 1) target = undefined;
    };
    const observer = new ResizeObserver(restore);
    observer.observe(document.body);
    const aborter = new AbortController();
    const options = { signal: aborter.signal, passive: true };
    for (const move of OWN_MOVES) addEventListener(move, () => (target = undefined), options);
    const record = (): void => {
      if (target === undefined && location.hash === hash) keep(key, scrollY);
    };
    addEventListener('scroll', record, options);
    // A link may be followed before the scroll that led to it has had its event.
    addEventListener('click', record, options);
    return () => {
      observer.disconnect();
      aborter.abort();
    };
  }, [hash]);
}
