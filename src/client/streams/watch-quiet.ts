import type { Task } from '../../protocol/model.js';
import type { Connection, Frame } from '../transport/connection.js';
import { startTimer } from '../transport/retry.js';

/** How long a stream may go without an event before the task is first read. */
const QUIET_MS = 1500;

/** An event of a stream, or the stored task, which ends the stream. */
type WatchedFrame = Frame & { stored?: Task };

/**
 * A stream's frames. While it is quiet, `look` reads the stored task, with back-off. Once that finds
 * what the stream has failed to say, the stream is closed and the task is the last frame.
 */
export async function* watchQuiet(
  connection: Connection,
  open: (connection: Connection) => AsyncIterable<Frame>,
  look: (connection: Connection) => Promise<Task | undefined>,
): AsyncGenerator<WatchedFrame> {
  const { maxBackoffMs, idleTimeoutMs } = connection.settings;
  // This package's servers lose no event, so reads only guard against a proxy that holds them back.
  const longestMs = Math.max(QUIET_MS, connection.isOurs ? idleTimeoutMs : maxBackoffMs);
  const closer = new AbortController();
  const scoped = connection.until(closer.signal);
  let stored: Task | undefined;
  let stop: () => void;

  const start = (ms: number): void => {
    let isCurrent = true;
    const onRead = (task: Task | undefined): void => {
      if (!isCurrent) return;
      stored = task;
      if (task) closer.abort();
      else start(Math.min(ms * 2, longestMs));
    };
    // A read that fails proves nothing while the stream is open.
    const clear = startTimer(ms, () => void look(scoped).then(onRead, () => onRead(undefined)));
    stop = () => {
      isCurrent = false;
      clear();
    };
  };

  start(QUIET_MS);
  try {
    for await (const frame of open(scoped)) {
      stop!();
      yield frame;
      start(QUIET_MS);
    }
  } catch (error) {
    if (!stored) throw error;
    yield { event: { task: stored }, stored };
  } finally {
    stop!();
    closer.abort();
  }
}
