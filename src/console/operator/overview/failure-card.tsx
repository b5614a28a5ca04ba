import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BulkResult, FailureGroup } from '../../../admin/replies.js';
import { ConfirmButton } from '../../shared/confirm-button.js';
import { ActionStatus, Badge, type Tone } from '../../shared/notices.js';
import { hrefOf } from '../../shared/route.js';
import { useAction } from '../../shared/use-action.js';
import { refreshAll } from '../../shared/use-polled.js';
import { countOf } from '../../shared/words.js';
import { ACCEPT_WARNING, BLOCKS } from '../parts/blocks.js';
import { ErrorText } from '../parts/error-text.js';
import { quoted, skillOf } from '../parts/names.js';
import { useOperator } from '../parts/use-operator.js';
import { FailureChart } from './failure-chart.js';

/** What became of a group's action. The screen shows it, since the group's card may be gone by then. */
export interface Report {
  tone: Tone;
  text: string;
}

interface Props {
  group: FailureGroup;
  onReport: (report: Report) => void;
}

/** Tasks that failed or are blocked for one cause. */
export function FailureCard({ group, onReport }: Props): JSX.Element {
  const { count, step, error, blocked, filter, latestTaskId } = group;
  const [cause, remedy] = blocked ? BLOCKS[blocked] : [];
  return (
    <article class="card failure">
      <div class="stack tight">
        <div class="row">
          <Badge tone={blocked ? 'amber' : 'red'}>
            {count.toLocaleString('en')} {blocked ? 'blocked' : 'failed'}
          </Badge>
          <h3>{skillOf(group)}</h3>
          {step !== undefined && <span class="muted">at {quoted(step)}</span>}
        </div>
        {blocked && (
          <p>
            {cause}. <span class="muted">{remedy}</span>
          </p>
        )}
        {error.name !== blocked && (
          <div class="wraps">
            <ErrorText of={error} />
          </div>
        )}
        <div class="row links">
          {count > 1 && <a href={hrefOf('tasks', filter)}>Show the {countOf(count, 'task')}</a>}
          <a href={hrefOf(`tasks/${latestTaskId}`)}>Open the {count > 1 ? 'latest' : 'task'}</a>
        </div>
      </div>
      <FailureChart of={group} />
      <div class="stack tight repair">
        {group.retryable < count && <p class="hint">{whyNotAll(group)}</p>}
        <RetryGroup group={group} onReport={onReport} />
      </div>
    </article>
  );
}

function whyNotAll({ count, retryable, blocked }: FailureGroup): string {
  const others = count - retryable;
  const which =
    others === count ? (count > 1 ? 'They' : 'It') : `${others.toLocaleString('en')} of them`;
  if (blocked) return `${which} ${others > 1 ? 'are' : 'is'} being tried again right now.`;
  return `${which} cannot be retried, because ${others > 1 ? 'their' : 'its'} undos have begun.`;
}

function RetryGroup({ group, onReport }: Props): JSX.Element | null {
  const { api, account } = useOperator();
  const action = useAction();
  // The group as it was when the dialog opened, so that no task is retried that the question left out.
  const [asked, setAsked] = useState(group);
  const [accept, setAccept] = useState(false);
  const open = (): void => {
    setAsked(group);
    setAccept(false);
  };
  const post = async (): Promise<void> => {
    const body = { ...asked.filter, ...(accept && { accept }) };
    onReport(reportOf(asked, await api.post<BulkResult>('/tasks/retry', body)));
  };
  const overtaken = (): void =>
    onReport({
      tone: 'grey',
      text: `The tasks of ${skillOf(group)} were retried or canceled while you were deciding, so nothing was sent.`,
    });
  if (!account.canAct) return null;
  return (
    <>
      {group.retryable > 0 && (
        <ConfirmButton
          label={`Retry ${countOf(group.retryable, 'task')}`}
          look="primary"
          disabled={action.isBusy}
          question={`Retry ${countOf(asked.retryable, 'task')} of ${skillOf(asked)}?`}
          yes={accept ? 'Accept and retry' : 'Yes, retry'}
          no="Not now"
          onOpen={open}
          onConfirm={() => void action.run(post).then(refreshAll)}
          onOvertaken={overtaken}
        >
          <p>
            Each goes on from where it stopped. Unless the cause is mended, it stops there again.
          </p>
          {asked.blocked === 'DIVERGED' && (
            <div class="notice amber stack tight">
              <label class="check">
                <input type="checkbox" checked={accept} onChange={() => setAccept(!accept)} />
                <strong>Accept the code as it is now</strong>
              </label>
              <p>{ACCEPT_WARNING}</p>
            </div>
          )}
        </ConfirmButton>
      )}
      <ActionStatus of={action} pending="Retrying…" />
    </>
  );
}

function reportOf(group: FailureGroup, { count, hasMore }: BulkResult): Report {
  if (count === 0) {
    return {
      tone: 'grey',
      text: `No task of ${skillOf(group)} was retried: they had already gone on.`,
    };
  }
  const rest = hasMore
    ? 'More remain: retry the group again.'
    : 'Any that stops again comes back here.';
  return { tone: 'green', text: `Retried ${countOf(count, 'task')} of ${skillOf(group)}. ${rest}` };
}
