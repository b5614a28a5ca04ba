import type { JSX } from 'preact';
import type { ApprovalState, ApprovalView } from '../../admin/approval-replies.js';
import { Badge, type Tone } from './notices.js';
import { RelativeTime } from './time.js';

const STATES: Record<ApprovalState, [label: string, tone: Tone]> = {
  open: ['Needs your vote', 'amber'],
  approved: ['Approved', 'green'],
  declined: ['Declined', 'red'],
  expired: ['Expired', 'grey'],
  withdrawn: ['Withdrawn', 'grey'],
};

/** How an approval stands, with its count of yeses where it needs several. */
export function Standing({
  of: { state, myVote, votes, count },
  whileOpen,
}: {
  of: ApprovalView;
  /** The label of an open approval, for a reader who is not its approver. */
  whileOpen?: string;
}): JSX.Element {
  const [label, tone] =
    state === 'open' && myVote ? (['Waiting for others', 'blue'] as const) : STATES[state];
  const yeses = votes.filter(({ approved, override }) => approved && !override).length;
  return (
    <div class="row">
      <Badge tone={tone}>{(state === 'open' && whileOpen) || label}</Badge>
      {count > 1 && <span class="muted">{`${yeses} of ${count} approvals`}</span>}
    </div>
  );
}

export function AskedBy({
  of: { requester, createdAt, expiresAt, state },
}: {
  of: ApprovalView;
}): JSX.Element {
  return (
    <p class="muted">
      Asked by <bdi>{requester}</bdi>, <RelativeTime at={createdAt} />
      {expiresAt && state === 'open' && (
        <>
          {' '}
          · expires <RelativeTime at={expiresAt} />
        </>
      )}
    </p>
  );
}
