import { A2AClientError } from '../client-error.js';
import type { RemoteCallOptions, RemoteHandle } from './types.js';

const CAPACITY = 1000;

/** The handles of the latest runs, by run id. Runs that ended never push out one that is open. */
export class RunMemory {
  private readonly open = new Map<string, RemoteHandle>();
  private readonly ended = new Map<string, RemoteHandle>();

  set(runId: string, handle: RemoteHandle | undefined, isOpen: boolean): void {
    this.open.delete(runId);
    this.ended.delete(runId);
    const handles = isOpen ? this.open : this.ended;
    if (handle) handles.set(runId, handle);
    const [oldest = ''] = handles.keys();
    if (handles.size > CAPACITY) handles.delete(oldest);
  }

  /** The handle that a call names, directly or by its run id. */
  find({ handle, runId }: RemoteCallOptions): RemoteHandle {
    const found =
      handle ?? (runId === undefined ? undefined : (this.open.get(runId) ?? this.ended.get(runId)));
    if (found?.taskId) return found;
    throw new A2AClientError(
      'UNKNOWN_RUN',
      runId === undefined || handle
        ? 'Give the "runId" or the "handle" of an earlier result.'
        : `No task is known for the run "${runId}". A RemoteAgent remembers its own last ${CAPACITY} runs; for any other, give the result's "handle".`,
    );
  }
}
