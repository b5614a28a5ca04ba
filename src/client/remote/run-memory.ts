import { A2AClientError } from '../client-error.js';
import type { RemoteCallOptions, RemoteHandle } from './types.js';

const CAPACITY = 1000;

/** A run's id, and the key under which its handle is kept. */
interface RunName {
  runId: string;
  key: string;
}

/**
 * The handles of the latest runs, by run id. Runs that ended never push out one that is open.
 *
 * Two tenants may both call a run "order-1", so an id that a caller chose counts only with that
 * caller's credentials. A random one cannot be guessed or chosen twice, and outlasts a new token.
 */
export class RunMemory {
  private readonly open = new Map<string, RemoteHandle>();
  private readonly ended = new Map<string, RemoteHandle>();

  nameOf({ runId }: RemoteCallOptions, callerKey: string): RunName {
    const id = runId ?? crypto.randomUUID();
    const anyCallers = JSON.stringify([id]);
    const isRandom = runId === undefined || this.get(anyCallers) !== undefined;
    return { runId: id, key: isRandom ? anyCallers : JSON.stringify([id, callerKey]) };
  }

  set({ key }: RunName, handle: RemoteHandle | undefined, isOpen: boolean): void {
    this.open.delete(key);
    this.ended.delete(key);
    const handles = isOpen ? this.open : this.ended;
    if (handle) handles.set(key, handle);
    const [oldest = ''] = handles.keys();
    if (handles.size > CAPACITY) handles.delete(oldest);
  }

  /** The handle that a call names, directly or by its run id. */
  find(options: RemoteCallOptions, callerKey: string): RemoteHandle {
    const { handle, runId } = options;
    const found = handle ?? this.get(this.nameOf(options, callerKey).key);
    if (found?.taskId) return found;
    throw new A2AClientError(
      'UNKNOWN_RUN',
      runId === undefined || handle
        ? 'Give the "runId" or the "handle" of an earlier result.'
        : `No task is known for the run "${runId}". A RemoteAgent remembers its own last ${CAPACITY} runs, and one that you named only while "headers" gives the same credentials; for any other, give the result's "handle".`,
    );
  }

  private get(key: string): RemoteHandle | undefined {
    return this.open.get(key) ?? this.ended.get(key);
  }
}
