import { useEffect, useRef, useState } from 'preact/hooks';
import type { ApiError } from './api.js';

export interface Polled<T> {
  /** The latest that was read. It stays while later reads fail. */
  value?: T;
  error?: ApiError;
  /** Reads again now. Call it after a write: a read that is under way is older, and is dropped. */
  refresh: () => void;
}

interface PollOptions {
  everyMs?: number;
  /** False pauses the reading. */
  enabled?: boolean;
  /** The server may have much to read, so the pause is also at least ten times as long as the read. */
  isCostly?: boolean;
}

const REFRESH = 'refresh';

/** Has everything on the screen read again now. */
export function refreshAll(): void {
  dispatchEvent(new Event(REFRESH));
}

/**
 * Reads now, again after each pause, and at once when `inputs` change. A hidden tab does not read.
 *
 * The pages poll and never stream: over HTTP/1.1 a browser has six connections to a server for all
 * its tabs, so six streams would leave none for an answer.
 */
export function usePolled<T>(
  read: (previous: T | undefined) => Promise<T>,
  inputs: unknown[] = [],
  { everyMs = 2000, enabled = true, isCostly = false }: PollOptions = {},
): Polled<T> {
  const [result, setResult] = useState<Omit<Polled<T>, 'refresh'>>({});
  const [round, setRound] = useState(0);
  const latest = useRef<T | undefined>(undefined);
  const stop = useRef<(() => void) | undefined>(undefined);

  useEffect(() => {
    if (!enabled) return undefined;
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const poll = async (): Promise<void> => {
      const began = performance.now();
      if (!document.hidden || latest.current === undefined) {
        const next = await read(latest.current).then(
          (value) => ({ value }),
          (error: ApiError) => ({ value: latest.current, error }),
        );
        if (!isCurrent) return;
        latest.current = next.value;
        setResult(next);
      }
      timer = setTimeout(poll, Math.max(everyMs, isCostly ? 10 * (performance.now() - began) : 0));
    };
    void poll();
    stop.current = (): void => {
      isCurrent = false;
      clearTimeout(timer);
    };
    return stop.current;
  }, [...inputs, round, everyMs, enabled]);

  const refresh = (): void => {
    // The effect's own clean-up waits for the next paint, and the older read could arrive by then.
    stop.current?.();
    setRound((count) => count + 1);
  };
  useEffect(() => {
    addEventListener(REFRESH, refresh);
    return () => removeEventListener(REFRESH, refresh);
  }, []);
  return { ...result, refresh };
}
