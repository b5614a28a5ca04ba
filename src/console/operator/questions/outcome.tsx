import type { JSX } from 'preact';
import type { EventView } from '../../../admin/replies.js';
import { isolated } from '../../shared/direction.js';
import { ActionStatus, Notice } from '../../shared/notices.js';
import { Payload } from '../../shared/payload.js';
import { plainRefusal } from '../../shared/plain-errors.js';
import { RelativeTime } from '../../shared/time.js';
import type { Action } from '../../shared/use-action.js';
import { sentenceOf } from '../../shared/words.js';
import { verdictOf, type Fate } from './fate.js';

const DELIVERED = 'was delivered. The agent that asked has not said whether it accepts it.';

/** This operator's answer to a question. */
export interface OwnAnswer extends Action {
  /** What to say once the skill has taken it. There is nothing if it was only delivered. */
  success: string | undefined;
  send: (value: unknown) => void;
}

/** Whether the answer came too late for the task or for the agent that asked, or the task is gone. */
export function hadNoEffect({ error }: OwnAnswer): boolean {
  return error?.status === 409 || error?.status === 404;
}

/** What became of a question, in plain words. It is green only once the skill took our own answer. */
export function Outcome({ answer, fate }: { answer: OwnAnswer; fate: Fate }): JSX.Element | null {
  if (answer.phase === 'done') {
    const { success } = answer;
    return (
      <Notice tone={success ? 'green' : 'grey'}>{success ?? `Your answer ${DELIVERED}`}</Notice>
    );
  }
  if (answer.isBusy || (fate.is === 'open' && !hadNoEffect(answer))) {
    return <ActionStatus of={answer} pending="Being checked…" />;
  }
  return (
    <Notice tone={hadNoEffect(answer) ? 'red' : 'grey'}>
      {hadNoEffect(answer) && <strong>Your answer had no effect. </strong>}
      {fate.is === 'open' && 'The question was no longer open.'}
      {fate.is === 'closed' && fate.why}
      {fate.is === 'unused' &&
        !hadNoEffect(answer) &&
        `The answer by ${isolated(fate.answer.by ?? '')} had no effect. `}
      {fate.is === 'unused' && sentenceOf(plainRefusal(fate.reason))}
      {fate.is === 'checking' && `An answer by ${isolated(fate.answer.by ?? '')} is being checked.`}
      {fate.is === 'delivered' && `An answer by ${isolated(fate.answer.by ?? '')} ${DELIVERED}`}
      {fate.is === 'answered' && <Answered event={fate.answer} />}
    </Notice>
  );
}

function Answered({ event: { by, at, message } }: { event: EventView }): JSX.Element {
  const [{ data, text } = {}] = message?.parts ?? [];
  const verdict = verdictOf(data);
  const { approved: _, ...rest } = Object(data) as Record<string, unknown>;
  return (
    <>
      {verdict === undefined ? 'Answered' : verdict ? 'Approved' : 'Declined'} by <bdi>{by}</bdi>,{' '}
      <RelativeTime at={at} />.
      <Payload value={verdict === undefined ? (text ?? data) : rest} />
    </>
  );
}
