import type { JSX } from 'preact';
import type { Page } from '../../admin/replies.js';
import type { ApprovalView } from '../../admin/approval-replies.js';
import type { Api } from '../shared/api.js';
import { hrefOf } from '../shared/route.js';
import { usePolled } from '../shared/use-polled.js';
import { useSession } from '../sign-in/session.js';
import { useCounts } from './use-counts.js';

/** Leads on to the next approval that lacks the person's vote, and says how many do. */
export function NextApproval({ after }: { after: ApprovalView }): JSX.Element | null {
  const { api } = useSession();
  const isDone = after.state !== 'open' || after.myVote !== undefined;
  const toVote = useCounts([isDone])?.toVote;
  const { value: next } = usePolled(() => nextAfter(api, after.id), [], { everyMs: 3000 });
  if (next === undefined || toVote === undefined) return null;
  if (next === null) return isDone ? <p class="muted">Nothing else needs your vote.</p> : null;
  return (
    <div class="row next">
      <span class="muted">{toVote.toLocaleString('en')} left to vote on</span>
      <a class={isDone ? 'button primary end' : 'button end'} href={hrefOf(next)}>
        {isDone ? 'Next request' : 'Skip to the next'} ›
      </a>
    </div>
  );
}

/** In the order of the list, and from its top again after the last. */
async function nextAfter(api: Api, id: string): Promise<string | null> {
  for (const cursor of [id, undefined]) {
    const query = { voted: 'false', limit: '1', cursor };
    const [next] = (await api.get<Page<ApprovalView>>('', query)).items;
    if (next && next.id !== id) return next.id;
  }
  return null;
}
