import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskDetail } from '../../../admin/replies.js';
import type { Api } from '../../shared/api.js';
import { Heading } from '../../shared/frame.js';
import { ActionStatus, Badge, FocusedNotice, Notice, ReadStatus } from '../../shared/notices.js';
import { hrefOf } from '../../shared/route.js';
import { useAction } from '../../shared/use-action.js';
import { usePolled } from '../../shared/use-polled.js';
import { TaskApprovals } from '../approvals/task-approvals.js';
import { TimeChart } from '../chart/time-chart.js';
import { ErrorText } from '../parts/error-text.js';
import { skillOf } from '../parts/names.js';
import { hasEnded, StateBadge } from '../parts/states.js';
import { useOperator } from '../parts/use-operator.js';
import { cardKeyOf } from '../questions/card-key.js';
import { fateOf } from '../questions/fate.js';
import { QuestionCard, useAnswer } from '../questions/question-card.js';
import { BlockedNotice } from './blocked-notice.js';
import { downloadRecord } from './download.js';
import { readLog, type EventLog } from './event-log.js';
import { NotRetried } from './not-retried.js';
import { TaskActions } from './task-actions.js';
import { TASK_PANELS } from '../panels/task-panels.js';
import { Timeline } from './timeline.js';

interface Followed {
  task: TaskDetail;
  log: EventLog;
}

interface Reading extends Followed {
  /** When the task was read. */
  at: number;
}

const STALE_MS = 10_000;
/** A caller's message makes no event until it is read. */
const INBOX_MS = 3000;

/** The task is read again after a new event, and otherwise seldom, since that read covers its whole log. */
async function follow(api: Api, id: string, known?: Reading): Promise<Reading> {
  const log = await readLog(api, id, known?.log);
  const fresh = log.events.slice(known?.log.events.length);
  // Some changes make no event: a task joins the queue, its reason for waiting there changes, or a
  // blocked one is tried again.
  const hasChanged =
    known?.task.queued ||
    (known?.task.blocked && known.task.whyNotRetried) ||
    known?.task.undo === 'due' ||
    (known?.task.takesMessages &&
      !hasEnded(known.task.state) &&
      Date.now() - known.at > INBOX_MS) ||
    (known?.task.waits.length && Date.now() - known.at > STALE_MS) ||
    fresh.some(({ kind }) => kind !== 'artifact' && kind !== 'progress');
  if (known && !hasChanged) return { ...known, log };
  return { log, task: await api.get(`/tasks/${id}`), at: Date.now() };
}

/** One task, with its timeline as it happens. It is followed past its end, since it may be retried. */
export function TaskPage({ id }: { id: string }): JSX.Element {
  const { api, account } = useOperator();
  const followed = usePolled<Reading>((known) => follow(api, id, known), [], { everyMs: 700 });
  const action = useAction();
  // A question stays once it is closed, to say what became of it.
  const [asked] = useState(() => new Map<string, TaskDetail>());
  const { task, log } = followed.value ?? {};
  if (task?.question && !task.parent) {
    const key = cardKeyOf(task);
    if (asked.get(key)?.question?.suspensionId !== task.question.suspensionId) asked.set(key, task);
  }
  const [isOvertaken, setOvertaken] = useState(false);
  const run = (request: () => Promise<unknown>): void => {
    setOvertaken(false);
    void action.run(request).then(followed.refresh);
  };
  // The audit is all that is left of the task.
  const showDeletion = (): void => location.replace(hrefOf('audit', { taskId: id }));

  return (
    <>
      <div class="row">
        <Heading title={task ? skillOf(task) : 'Task'} />
        <span role="status" class="row">
          {task && <StateBadge state={task.state} />}
          {task?.blocked && <Badge tone="amber">Blocked</Badge>}
        </span>
        {task && account.canAct && (
          <TaskActions
            task={task}
            act={(route, body) => run(() => api.post(`/tasks/${id}/${route}`, body))}
            onExport={() => run(() => downloadRecord(api, id))}
            onDelete={() => run(() => api.delete(`/tasks/${id}`).then(showDeletion))}
            onOvertaken={() => setOvertaken(true)}
          />
        )}
      </div>
      <ReadStatus of={followed} />
      <ActionStatus of={action} pending="Sending…" />
      {isOvertaken && (
        <FocusedNotice tone="amber">
          The task moved on while you were deciding, so nothing was sent. Its timeline says how.
        </FocusedNotice>
      )}
      {task?.error && !task.blocked && (
        <section class="card stack tight" aria-label="Why it ended">
          <h2>Why it ended</h2>
          <ErrorText of={task.error} />
        </section>
      )}
      {task && <NotRetried task={task} />}
      {task?.blocked && <BlockedNotice block={task.blocked} error={task.error} />}
      {task?.question && task.parent && (
        <Notice tone="amber">
          This child task asks “<bdi>{task.refusal?.prompt ?? task.question.prompt}</bdi>”{' '}
          <a href={`#/tasks/${task.parent.rootId}`}>Answer on its root task</a>
        </Notice>
      )}
      {log &&
        [...asked].map(([key, asking]) => (
          <Asked key={key} task={asking} log={log} onReply={followed.refresh} />
        ))}
      {log && <TaskApprovals id={id} events={log.events} />}
      {log && <TimeChart events={log.events} />}
      {task && log && (
        <div class="columns">
          <section class="card stack">
            <h2>Timeline</h2>
            <Timeline id={id} events={log.events} />
          </section>
          <div class="stack">
            {TASK_PANELS.map((Panel, index) => (
              <Panel key={index} task={task} events={log.events} />
            ))}
          </div>
        </div>
      )}
    </>
  );
}

function Asked({ task, log, onReply }: Followed & { onReply: () => void }): JSX.Element {
  const answer = useAnswer(task, onReply);
  return <QuestionCard task={task} answer={answer} fate={fateOf(task, log.events)} />;
}
