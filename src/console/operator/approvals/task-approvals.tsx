import type { JSX } from 'preact';
import type { EventView, Page } from '../../../admin/replies.js';
import type { OperatorApprovalView } from '../../../admin/approval-replies.js';
import { usePolled } from '../../shared/use-polled.js';
import { useOperator } from '../parts/use-operator.js';
import { ApprovalCard } from './approval-card.js';

/** A task's approvals, the oldest first. A vote is no event of the task, so they are read apart. */
export function TaskApprovals({ id, events }: { id: string; events: EventView[] }): JSX.Element {
  const { api } = useOperator();
  const opened = events.filter(({ wait }) => wait?.kind === 'approval').length;
  const { value } = usePolled(
    () => api.get<Page<OperatorApprovalView>>('/approvals', { taskId: id, limit: '500' }),
    [opened],
    { enabled: opened > 0 },
  );
  const approvals = [...(value?.items ?? [])].reverse();
  return (
    <>
      {approvals.map((approval) => (
        <ApprovalCard key={approval.id} of={approval} />
      ))}
    </>
  );
}
