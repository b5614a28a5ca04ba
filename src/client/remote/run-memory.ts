import { A2AClientError } from '../client-error.js';
import type { RemoteCallOptions, RemoteHandle } from './types.js';

const CAPACITY = 1000;

/** The handles of the latest runs, by run id. */
export class RunMemory {
  private readonly handles = new Map<string, RemoteHandle>();

  set(runId: string, handle: RemoteHandle | undefined): void {
    this.handles.delete(runId);
    if (handle) this.handles.set(runId, handle);
    const [oldest = ''] = this.handles.keys();
    if (this.handles.size > CAPACITY) this.handles.delete(oldest);
  }

  /** The handle that a call names, directly or by its run id. */
  find({ handle, runId }: RemoteCallOptions): RemoteHandle {
    const found = handle ?? (runId === undefined ? undefined : this.handles.get(runId));
    if (found?.taskId) return found;
    throw new A2AClientError(
      'UNKNOWN_RUN',
      runId === undefined || handle
        ? 'Give the "runId" or the "handle" of an earlier result.'
        : `No task is known for the run "${runId}". A RemoteAgent remembers its own last ${CAPACITY} runs; for any other, give the result's "handle".`,
    );
  }
}
