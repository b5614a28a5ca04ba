import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ApprovalState, ApprovalView, VoteBody } from '../../admin/approval-replies.js';
import { DecisionButtons } from '../forms/decision.js';
import { TextBox } from '../forms/text-box.js';
import { useVoteData } from '../forms/vote-data.js';
import { VotesSoFar } from '../shared/approval-data.js';
import { isolated } from '../shared/direction.js';
import { Heading } from '../shared/frame.js';
import { forget, useKept } from '../shared/kept.js';
import { ActionStatus, Empty, Notice, ReadStatus } from '../shared/notices.js';
import { Payload } from '../shared/payload.js';
import { useAction } from '../shared/use-action.js';
import { usePolled } from '../shared/use-polled.js';
import { useSession } from '../sign-in/session.js';
import { AskedBy, Standing } from '../shared/approval-summary.js';
import { NextApproval } from './next-approval.js';

const STANDINGS: Record<ApprovalState, string> = {
  open: 'It still needs the approval of others.',
  approved: 'The request is approved.',
  declined: 'The request is declined.',
  expired: 'The request expired before it was decided.',
  withdrawn: 'The request was withdrawn, and needs no decision.',
};

/** One approval, which a link leads to. */
export function ApprovalPage({ id }: { id: string }): JSX.Element {
  const { api, account } = useSession();
  const polled = usePolled(() => api.get<ApprovalView>(`/${id}`), [], { everyMs: 3000 });
  const action = useAction();
  const [voted, setVoted] = useState<ApprovalView>();
  // The vote's reply is newer than any read that does not have the vote.
  const approval = voted && !hasVoteOf(voted, polled.value) ? voted : polled.value;
  const isGone = polled.error?.status === 404 && !voted;
  const draft = `vote ${id}`;
  const post = async (body: VoteBody): Promise<void> => {
    setVoted(await api.post(`/${id}`, body));
    forget(draft);
  };
  const vote = (body: VoteBody): void => void action.run(() => post(body)).then(polled.refresh);
  const notFound = `The link may be out of date, or meant for someone else. You are signed in as ${isolated(account.name ?? account.id)}.`;

  return (
    <>
      <a class="back" href="#/">
        ‹ All approvals
      </a>
      {isGone && <Empty title="There is nothing here for you to approve" hint={notFound} />}
      {!isGone && !approval && <ReadStatus of={polled} />}
      {!isGone && approval && (
        <article class="card stack approval">
          <div class="stack tight">
            <Standing of={approval} />
            <Heading title={approval.prompt} />
            <AskedBy of={approval} />
          </div>
          <Payload value={approval.payload} />
          {isFreed(approval, account.id) && (
            <Notice tone="amber">
              Your vote no longer counts, since {isolated(approval.votes[0]?.by ?? '')} approved
              something else. Please vote again.
            </Notice>
          )}
          <VotesSoFar of={approval} />
          {approval.state === 'open' && !approval.myVote ? (
            <VoteForm of={approval} draft={draft} disabled={action.isBusy} onVote={vote} />
          ) : (
            <Result of={approval} />
          )}
          {(!approval.myVote || action.error?.isRefusal) && (
            <ActionStatus of={action} pending="Sending your vote…" />
          )}
        </article>
      )}
      {!isGone && approval && <NextApproval after={approval} />}
    </>
  );
}

function isFreed({ state, myVote, earlier = [] }: ApprovalView, person: string): boolean {
  const hasVoted = earlier.some(({ votes }) => votes.some(({ by }) => by === person));
  return state === 'open' && !myVote && hasVoted;
}

/** Whether a read has the vote that `voted` is the reply to, even if other data has since replaced it. */
function hasVoteOf(voted: ApprovalView, read: ApprovalView | undefined): boolean {
  const rounds = read ? [read, ...(read.earlier ?? [])] : [];
  return rounds.some(({ votes }) => votes.some(({ at }) => at === voted.myVote?.at));
}

function VoteForm({
  of: approval,
  draft,
  disabled,
  onVote,
}: {
  of: ApprovalView;
  draft: string;
  disabled: boolean;
  onVote: (vote: VoteBody) => void;
}): JSX.Element {
  const [reason, setReason] = useKept(draft, '');
  const data = useVoteData(approval, draft);
  const decide = (approved: boolean): void => {
    const given = approved ? data.read() : {};
    if (given) onVote({ approved, reason: reason.trim() ? reason : undefined, ...given });
  };
  return (
    <fieldset class="stack fields" disabled={disabled}>
      {data.fields}
      <div class="field">
        <label class="label" for="reason">
          Reason <span class="muted">(optional)</span>
        </label>
        <TextBox id="reason" value={reason} onChange={setReason} multiline />
      </div>
      <DecisionButtons onDecide={decide} mayApprove={!data.isUnseen} />
    </fieldset>
  );
}

/** Green only while the person's own vote counts. */
function Result({ of: { state, myVote } }: { of: ApprovalView }): JSX.Element {
  const counts =
    myVote && (state === 'open' || state === (myVote.approved ? 'approved' : 'declined'));
  return (
    <Notice tone={counts ? 'green' : 'grey'}>
      {myVote && <strong>{myVote.approved ? 'You approved. ' : 'You declined. '}</strong>}
      {STANDINGS[state]}
    </Notice>
  );
}
