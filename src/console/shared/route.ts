import { useLayoutEffect, useState } from 'preact/hooks';

/** The address after `#`. For `#/tasks/7?a=b` the path is `['tasks', '7']`. */
interface Route {
  path: string[];
  query: Record<string, string>;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  const [, path = '', query] = /^#?([^?]*)\??(.*)/.exec(hash) ?? [];
  return {
    path: path.split('/').filter((segment) => /[^.]/.test(segment)),
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}

/** A link to a screen. Parameters that are empty are left out. */
export function hrefOf(path: string, query: Record<string, string> = {}): string {
  const given = Object.entries(query).filter(([, value]) => value.trim());
  return `#/${path}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}
