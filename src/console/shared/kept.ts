import { useState } from 'preact/hooks';
import { PAGE_URL } from './addresses.js';

// What a person has typed, and how far they have got in a list. It outlasts its screen, a reload
// and a new sign-in, and belongs to one tab and one person.

const STORAGE_KEY = `kept ${PAGE_URL}`;
const MOST_VALUES = 2000;

interface Stored {
  owner?: string;
  entries?: [string, unknown][];
}

const stored = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}') as Stored;
const values = new Map(stored.entries);
/** The keys of values that stay in memory, and never reach the browser's storage. */
const secrets = new Set<string>();
let { owner } = stored;

addEventListener('pagehide', save);
// A phone may discard a hidden tab with no further event.
document.addEventListener('visibilitychange', save);

function save(): void {
  const entries = [...values].filter(([key]) => !secrets.has(key));
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ owner, entries } satisfies Stored));
  } catch {
    // The storage is full, and an older copy would bring back what has since been sent.
    sessionStorage.removeItem(STORAGE_KEY);
  }
}

/** Forgets everything, unless it is this person's. */
export function keepFor(person: string | undefined): void {
  if (person === owner) return;
  owner = person;
  forget('');
  save();
}

export function kept<Value>(key: string): Value | undefined {
  return values.get(key) as Value | undefined;
}

export function keep(key: string, value: unknown, isSecret = false): void {
  if (isSecret) secrets.add(key);
  values.delete(key);
  values.set(key, value);
  if (values.size > MOST_VALUES) values.delete(values.keys().next().value as string);
}

/** Forgets the values whose keys begin so. */
export function forget(prefix: string): void {
  for (const key of values.keys()) if (key.startsWith(prefix)) values.delete(key);
}

/** `useState` for a value that is kept under a key. */
export function useKept<Value>(
  key: string,
  initial: Value,
  isSecret = false,
): [Value, (value: Value) => void] {
  const [own, setOwn] = useState<{ key: string; value: Value }>();
  const set = (value: Value): void => {
    keep(key, value, isSecret);
    setOwn({ key, value });
  };
  return [own?.key === key ? own.value : (kept<Value>(key) ?? initial), set];
}
