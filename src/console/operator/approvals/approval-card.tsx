import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OperatorApprovalView } from '../../../admin/approval-replies.js';
import { TextBox } from '../../forms/text-box.js';
import { useVoteData } from '../../forms/vote-data.js';
import { VotesSoFar } from '../../shared/approval-data.js';
import { AskedBy, Standing } from '../../shared/approval-summary.js';
import { ConfirmButton } from '../../shared/confirm-button.js';
import { isolated } from '../../shared/direction.js';
import { useKept } from '../../shared/kept.js';
import { ActionStatus, FocusedNotice, Notice } from '../../shared/notices.js';
import { Payload } from '../../shared/payload.js';
import { useAction } from '../../shared/use-action.js';
import { usePolled } from '../../shared/use-polled.js';
import { skillOf } from '../parts/names.js';
import { TaskLink } from '../parts/states.js';
import { useOperator } from '../parts/use-operator.js';

interface Props {
  /** The latest that its list gave. */
  of: OperatorApprovalView;
  /** Once it has left its list, the card reads it to learn why. */
  isListed?: boolean;
}

/** An approval with its votes so far, and while it is open the operator's override. */
export function ApprovalCard({ of: listed, isListed = true }: Props): JSX.Element {
  const { api, account } = useOperator();
  const path = `/approvals/${listed.id}`;
  const action = useAction();
  const [reason, setReason] = useKept(`override ${listed.id}`, '');
  const [isOvertaken, setOvertaken] = useState(false);
  const [closed, setClosed] = useState<OperatorApprovalView>();
  const read = async (): Promise<void> => {
    const now = await api.get<OperatorApprovalView>(path);
    if (now.state !== 'open') setClosed(now);
  };
  const { error } = usePolled(read, [], { enabled: !isListed && !closed });
  // A retry of its task opens a withdrawn approval again.
  const approval = closed && !(isListed && closed.state === 'withdrawn') ? closed : listed;
  const isDeleted = error?.status === 404;
  const isOpen = approval.state === 'open' && !isDeleted;
  const outcome = isDeleted ? 'The task was deleted.' : outcomeOf(approval);
  const data = useVoteData(approval, `override ${listed.id}`);
  const override = (approved: boolean): void => {
    const given = approved ? data.read() : {};
    if (!given) return;
    void action.run(async () =>
      setClosed(await api.post(`${path}/override`, { approved, reason, ...given })),
    );
  };

  return (
    <article class="card question">
      <div class="stack tight">
        <div class="row">
          <Standing of={approval} whileOpen="Awaits a vote" />
          <strong>{skillOf(approval)}</strong>
          <TaskLink id={approval.taskId} />
        </div>
        <h2 class="prose" dir="auto">
          {approval.prompt}
        </h2>
        <AskedBy of={approval} />
        <Payload value={approval.payload} />
        <VotesSoFar of={approval} />
      </div>
      <div class={isOpen ? 'answer' : 'answer closed'}>
        <form onSubmit={(event) => event.preventDefault()}>
          <fieldset class="stack fields" disabled={!account.canAct || action.isBusy || !isOpen}>
            <p class="muted">
              Its approvers decide this. An override takes their place, and is audited.
            </p>
            {isOpen && data.fields}
            <div class="field">
              <label class="label" for={listed.id}>
                Reason <span class="muted">(optional)</span>
              </label>
              <TextBox id={listed.id} value={reason} onChange={setReason} multiline />
            </div>
            <div class="row decision">
              {(['Approve', 'Decline'] as const).map((verb) => (
                <ConfirmButton
                  key={verb}
                  label={`Override: ${verb.toLowerCase()}`}
                  question={`${verb} “${isolated(approval.prompt)}” in its approvers’ place?`}
                  yes={verb}
                  no="Leave it to them"
                  disabled={!isOpen || (verb === 'Approve' && data.isUnseen)}
                  onOpen={() => setOvertaken(false)}
                  onOvertaken={() => setOvertaken(true)}
                  onConfirm={() => override(verb === 'Approve')}
                />
              ))}
            </div>
          </fieldset>
        </form>
        <div class="outcome stack tight">
          <ActionStatus of={action} pending="Sending…" />
          {!isOpen && isOvertaken && (
            <FocusedNotice tone="amber">Your override was not sent. {outcome}</FocusedNotice>
          )}
          {!isOpen && !isOvertaken && (
            <Notice
              tone={action.phase === 'done' && approval.state !== 'withdrawn' ? 'green' : 'grey'}
            >
              {outcome}
            </Notice>
          )}
        </div>
      </div>
    </article>
  );
}

function outcomeOf({ state, votes }: OperatorApprovalView): string {
  if (state === 'expired') return 'It expired before it was decided.';
  if (state === 'withdrawn') return 'It was withdrawn, and needs no decision.';
  const last = votes.at(-1);
  const deciders = last && (last.override || !last.approved) ? [last] : votes;
  const names = deciders.map(({ by }) => isolated(by)).join(' and ');
  return `It was ${state} by ${last?.override ? 'an override' : 'vote'}. Decided by ${names}.`;
}
