import type { JSX } from 'preact';
import type { ApprovalView } from '../../admin/approval-replies.js';
import { AskedBy, Standing } from '../shared/approval-summary.js';
import { Heading } from '../shared/frame.js';
import { Empty } from '../shared/notices.js';
import { PagedList } from '../shared/paged-list.js';
import { hrefOf } from '../shared/route.js';
import { countOf } from '../shared/words.js';
import { useCounts } from './use-counts.js';

/** The approvals that the person may vote on: first those that lack their vote, and then the others. */
export function ApprovalList(): JSX.Element {
  const { toVote = 0, voted = 0 } = useCounts() ?? {};
  const empty = <Empty title="Nothing needs your approval" hint="New requests appear here." />;
  const hint = `${countOf(toVote, 'request needs', 'requests need')} your vote.`;
  return (
    <>
      <Heading title="Your approvals" hint={toVote > 0 ? hint : undefined} />
      <PagedList<ApprovalView> path="" query={{ voted: 'false' }} empty={empty}>
        {(approvals) => <Links to={approvals} />}
      </PagedList>
      {voted > 0 && (
        <>
          <h2 class="section">You have voted on {countOf(voted, 'open request')}</h2>
          <PagedList<ApprovalView> path="" query={{ voted: 'true' }} empty={null}>
            {(approvals) => <Links to={approvals} />}
          </PagedList>
        </>
      )}
    </>
  );
}

function Links({ to }: { to: ApprovalView[] }): JSX.Element {
  return (
    <>
      {to.map((approval) => (
        <a key={approval.id} class="card stack tight approval-link" href={hrefOf(approval.id)}>
          <Standing of={approval} />
          <h2 class="prose" dir="auto">
            {approval.prompt}
          </h2>
          <AskedBy of={approval} />
        </a>
      ))}
    </>
  );
}
