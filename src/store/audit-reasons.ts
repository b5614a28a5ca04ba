import type { Vote } from '../api/approvals.js';
import { compact } from '../protocol/json.js';
import type { ApprovalRepository } from './approval.repository.js';
import type { AuditRow } from './audit.repository.js';

/**
 * Adds the voters' reasons to audit records. A record holds no content itself, so the reason is
 * read from its approval, and is gone once that is deleted.
 */
export async function withReasons(
  records: AuditRow[],
  approvals: ApprovalRepository,
): Promise<AuditRow[]> {
  const ids = records.flatMap(({ details }) => (details.approvalId as string | undefined) ?? []);
  if (ids.length === 0) return records;
  const votes = await approvals.votesIn(ids);
  return records.map((record) => {
    const { votedAt: _votedAt, ...details } = record.details;
    const vote = votes.get(details.approvalId as string)?.find((one) => isOf(record, one));
    return { ...record, details: compact({ ...details, reason: vote?.reason }) };
  });
}

/**
 * Whether a record is that of this vote. `votedAt` tells one person's votes apart, where the record
 * has it.
 */
function isOf({ actor, action, details }: AuditRow, { by, at, override = false }: Vote): boolean {
  const isSameKind = override === (action === 'approval.override');
  return by.id === actor && isSameKind && (details.votedAt ?? at) === at;
}
