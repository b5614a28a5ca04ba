import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskSummary } from '../../../admin/replies.js';
import type { ApiError } from '../../shared/api.js';
import { Heading } from '../../shared/frame.js';
import { useKept } from '../../shared/kept.js';
import { Badge, Empty, ReadStatus } from '../../shared/notices.js';
import { usePolled } from '../../shared/use-polled.js';
import { ApprovalCard } from '../approvals/approval-card.js';
import { skillOf } from '../parts/names.js';
import { StateBadge, TaskLink } from '../parts/states.js';
import { StatsStrip } from '../parts/stats.js';
import { useOperator } from '../parts/use-operator.js';
import { readLog, type EventLog } from '../tasks/event-log.js';
import { fateOf, isSettled, OPEN, type Fate } from './fate.js';
import { hadNoEffect } from './outcome.js';
import { QuestionCard, useAnswer } from './question-card.js';
import { readInbox, type InboxItems } from './read-inbox.js';

const PAGE_SIZE = 25;

/**
 * The waiting questions. New ones join at the end, and closed ones keep their place and size, so
 * that no card moves under a pointer that is about to approve another.
 */
export function Inbox(): JSX.Element {
  const { api } = useOperator();
  const [size, setSize] = useKept('inbox size', PAGE_SIZE);
  const questions = usePolled<InboxItems>((known) => readInbox(api, size, known), [size]);
  const { shown, waiting, hasOlder } = questions.value ?? {};
  return (
    <>
      <Heading title="Inbox" hint="Tasks that wait for an answer or a vote." />
      <StatsStrip />
      <ReadStatus of={questions} />
      {shown?.size === 0 && (
        <Empty
          title="Nothing is waiting"
          hint="When a task asks for an approval or an answer, it appears here."
        />
      )}
      <div class="stack inbox">
        {[...(shown ?? [])].map(([key, item]) =>
          'votes' in item ? (
            <ApprovalCard key={key} of={item} isListed={waiting?.has(key)} />
          ) : (
            <InboxCard key={key} task={item} isWaiting={waiting?.has(key) ?? true} />
          ),
        )}
      </div>
      {hasOlder && (
        <div class="row">
          <button type="button" onClick={() => setSize(size + PAGE_SIZE)}>
            Show older questions
          </button>
        </div>
      )}
    </>
  );
}

/** Once its question leaves the list, a card reads the task's events to learn why. */
function InboxCard({ task, isWaiting }: { task: TaskSummary; isWaiting: boolean }): JSX.Element {
  const { api } = useOperator();
  const answer = useAnswer(task);
  const [fate, setFate] = useState(OPEN);
  const isInDoubt = !isWaiting || hadNoEffect(answer);
  const read = async (known?: EventLog): Promise<EventLog | undefined> => {
    try {
      const log = await readLog(api, task.id, known);
      setFate(task.question ? fateOf(task, log.events) : MOVED_ON);
      return log;
    } catch (error) {
      if ((error as ApiError).status === 404) setFate(DELETED);
      return known;
    }
  };
  const isOver = isSettled(fate) || answer.phase === 'done';
  const enabled = isInDoubt && !isOver && !answer.isBusy;
  usePolled<EventLog | undefined>(read, [task.question?.suspensionId], { enabled });
  const header = (
    <div class="row">
      {isOver ? <Badge tone="grey">No longer asked</Badge> : <StateBadge state={task.state} />}
      <strong>{skillOf(task)}</strong>
      <TaskLink id={task.id} />
    </div>
  );
  return (
    <QuestionCard {...{ task, answer, header }} fate={isInDoubt || isSettled(fate) ? fate : OPEN} />
  );
}

const MOVED_ON: Fate = { is: 'closed', why: 'The task has moved on.' };
const DELETED: Fate = { is: 'closed', why: 'The task was deleted.' };
