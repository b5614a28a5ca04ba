import type { RemoteResult } from '../client/remote/types.js';
import type { DelegatedEntry, LogEntry } from './entries.js';

/** The delegations whose remote task has not been seen to end. */
export function openDelegations(log: readonly LogEntry[]): DelegatedEntry[] {
  const open = new Map<string | undefined, DelegatedEntry>();
  for (const entry of log) {
    if (entry.kind === 'delegated') open.set(entry.handle.taskId, entry);
    if (entry.kind !== 'step' && entry.kind !== 'resolved') continue;
    const { finishReason = 'suspended', handle } = Object(entry.value) as Partial<RemoteResult>;
    if (finishReason !== 'suspended') open.delete(handle?.taskId);
  }
  return [...open.values()];
}
