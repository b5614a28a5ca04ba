import type { FunctionComponent, JSX } from 'preact';
import type { DeliveryView, Page } from '../../../admin/replies.js';
import { hrefOf } from '../../shared/route.js';
import { RelativeTime } from '../../shared/time.js';
import { usePolled } from '../../shared/use-polled.js';
import { Facts } from '../../shared/values.js';
import { Labels } from '../parts/labels.js';
import { quoted } from '../parts/names.js';
import { labelOf, TaskLink } from '../parts/states.js';
import { useOperator } from '../parts/use-operator.js';
import { DeliveryBadge, Resend, triesOf } from '../webhooks.js';
import { Children } from './children.js';
import { UnreadMessages } from './messages.js';
import { Panel, type PanelProps } from './panel.js';
import { Signals } from './signals.js';
import { Tokens, Undos, Waiting } from './work.js';

/** The cards beside a task's timeline. One with nothing to say renders nothing. */
export const TASK_PANELS: FunctionComponent<PanelProps>[] = [
  Waiting,
  UnreadMessages,
  Undos,
  Details,
  Children,
  Signals,
  Tokens,
  Webhooks,
];

function Details({ task }: PanelProps): JSX.Element {
  const { id, contextId, callerId, tenant, labels, parent } = task;
  return (
    <Panel title="Details">
      <Facts
        of={[
          ['Id', <code>{id}</code>],
          [
            'Context',
            <a class="mono" href={hrefOf('tasks', { contextId })}>
              {contextId}
            </a>,
          ],
          [
            'Caller',
            <a href={hrefOf('tasks', { search: callerId })} dir="auto">
              {callerId}
            </a>,
          ],
          [
            'Tenant',
            tenant && (
              <a href={hrefOf('tasks', { tenant })} dir="auto">
                {tenant}
              </a>
            ),
          ],
          ['Labels', Object.keys(labels).length > 0 ? <Labels of={labels} /> : undefined],
          [
            'Parent',
            parent && (
              <>
                <TaskLink id={parent.id} /> as {quoted(parent.name)}
              </>
            ),
          ],
          [
            'Root',
            parent && parent.rootId !== parent.id ? <TaskLink id={parent.rootId} /> : undefined,
          ],
          ['Started', <RelativeTime at={task.createdAt} />],
          ['Updated', <RelativeTime at={task.updatedAt} />],
          ['Steps', task.steps.length],
          ['Attempts', task.attempts],
          ['Audit', <a href={hrefOf('audit', { taskId: id })}>Who did what</a>],
        ]}
      />
    </Panel>
  );
}

function Webhooks({ task }: PanelProps): JSX.Element | null {
  const { api } = useOperator();
  const { value, refresh } = usePolled(
    () => api.get<Page<DeliveryView>>('/deliveries', { taskId: task.id }),
    [task.state],
  );
  if (!value?.items.length) return null;
  return (
    <Panel
      title={value.items.some(({ listener }) => listener) ? 'Webhooks and events' : 'Webhooks'}
    >
      {value.items.map((delivery) => (
        <div key={delivery.id} class="stack tight delivery">
          <div class="row">
            <DeliveryBadge of={delivery} />
            <span class="mono">{delivery.listener ?? delivery.url}</span>
          </div>
          <p class="muted">
            For “{labelOf(delivery.taskState)}” · {triesOf(delivery)}
          </p>
          {delivery.state !== 'delivered' && <p class="error-text">{delivery.lastError}</p>}
          <Resend delivery={delivery} onSent={refresh} />
        </div>
      ))}
      {value.nextCursor && <a href={hrefOf('webhooks', { taskId: task.id })}>Show them all</a>}
    </Panel>
  );
}
