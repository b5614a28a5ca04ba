import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OperatorApprovalView } from '../../../admin/approval-replies.js';
import { AgreedData } from '../../shared/approval-data.js';
import { Payload } from '../../shared/payload.js';
import { usePolled } from '../../shared/use-polled.js';
import { useOperator } from '../parts/use-operator.js';

/** The data of a decision in the timeline. The request that it is compared with is not in the log. */
export function DecidedData({ id, data }: { id: string; data: unknown }): JSX.Element {
  const { api } = useOperator();
  const [approval, setApproval] = useState<OperatorApprovalView>();
  const read = async (): Promise<void> => setApproval(await api.get(`/approvals/${id}`));
  usePolled(read, [id], { enabled: !approval });
  return approval ? <AgreedData of={approval} data={data} /> : <Payload value={data} />;
}
