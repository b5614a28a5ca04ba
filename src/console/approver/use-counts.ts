import type { Approver } from '../../admin/approval-replies.js';
import { usePolled } from '../shared/use-polled.js';
import { useSession } from '../sign-in/session.js';

/** How many open approvals lack and have the person's vote. It is read again when `inputs` change. */
export function useCounts(inputs: unknown[] = []): Approver | undefined {
  const { api } = useSession();
  return usePolled(() => api.get<Approver>('/me'), inputs, { everyMs: 3000, isCostly: true }).value;
}
