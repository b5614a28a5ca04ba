import type { JSX } from 'preact';
import type { DeliveryView, ListenerView, Page } from '../../admin/replies.js';
import { Heading } from '../shared/frame.js';
import { ActionStatus, Badge, Empty } from '../shared/notices.js';
import { PagedList } from '../shared/paged-list.js';
import { hrefOf } from '../shared/route.js';
import { RelativeTime } from '../shared/time.js';
import { useAction } from '../shared/use-action.js';
import { usePolled } from '../shared/use-polled.js';
import { Listeners } from './listeners.js';
import { Caller } from './parts/caller.js';
import { FilterForm, type Filter } from './parts/filter-form.js';
import { skillOf } from './parts/names.js';
import { labelOf, TaskLink } from './parts/states.js';
import { Table, type Column } from './parts/table.js';
import { useOperator } from './parts/use-operator.js';
import { ResendAll } from './resend-all.js';

const FILTERS: Filter[] = [
  {
    name: 'state',
    label: 'State',
    choices: {
      failing: 'Failing or given up',
      dead: 'Given up',
      pending: 'Pending',
      delivered: 'Delivered',
    },
  },
  { name: 'caller', label: 'Caller' },
  { name: 'receiver', label: 'Receiver', placeholder: 'Its host' },
  { name: 'taskId', label: 'Task', placeholder: 'Id or short id' },
  { name: 'listener', label: 'Listener', isRare: true },
  { name: 'tenant', label: 'Tenant', isRare: true },
  { name: 'agent', label: 'Agent', isRare: true },
];

const columnsOf = (query: Record<string, string>, refresh: () => void): Column<DeliveryView>[] => [
  { title: 'State', cell: (delivery) => <DeliveryBadge of={delivery} /> },
  {
    title: 'Caller',
    wraps: true,
    cell: (delivery) => <Caller of={delivery} within={['webhooks', query]} />,
  },
  {
    title: 'Task',
    wraps: true,
    cell: (delivery) => (
      <>
        <TaskLink id={delivery.taskId} /> {labelOf(delivery.taskState)}
        <div class="muted">{skillOf(delivery)}</div>
      </>
    ),
  },
  {
    title: 'Receiver',
    wraps: true,
    cell: ({ url, listener }) => {
      const filter: Record<string, string> = listener ? { listener } : { receiver: url ?? '' };
      return <a href={hrefOf('webhooks', { ...query, ...filter })}>{listener ?? url}</a>;
    },
  },
  {
    title: 'Last error',
    wraps: true,
    cell: ({ state, lastError }) =>
      state !== 'delivered' && lastError && <span class="error-text">{lastError}</span>,
  },
  {
    title: 'Tries',
    cell: ({ attempts, attemptedAt }) => (
      <>
        {attempts}
        {attemptedAt && (
          <span class="muted">
            {' '}
            · <RelativeTime at={attemptedAt} />
          </span>
        )}
      </>
    ),
  },
  { title: 'Action', cell: (delivery) => <Resend delivery={delivery} onSent={refresh} /> },
];

export function WebhooksScreen({ query }: { query: Record<string, string> }): JSX.Element {
  const { api, account } = useOperator();
  const { value } = usePolled(() => api.get<Page<ListenerView>>('/listeners'), []);
  const listeners = value?.items ?? [];
  const receivers =
    listeners.length > 0 ? "callers' receivers and the app's listeners" : "callers' receivers";
  const hint =
    Object.keys(query).length > 0
      ? 'None matches this filter.'
      : 'No caller has asked for one yet.';
  return (
    <>
      <Heading title="Webhooks" hint={`What was sent to ${receivers}, the latest first.`} />
      <Listeners of={listeners} />
      <FilterForm path="webhooks" filters={FILTERS} query={query} />
      {account.canAct && query.state !== 'delivered' && (
        <ResendAll key={JSON.stringify(query)} query={query} hasEvents={listeners.length > 0} />
      )}
      <PagedList<DeliveryView>
        path="/deliveries"
        query={query}
        empty={<Empty title="No webhooks" hint={hint} />}
      >
        {(deliveries, refresh) => <Table columns={columnsOf(query, refresh)} rows={deliveries} />}
      </PagedList>
    </>
  );
}

export function DeliveryBadge({ of: { state, lastError } }: { of: DeliveryView }): JSX.Element {
  if (state === 'delivered') return <Badge tone="green">Delivered</Badge>;
  if (state === 'dead') return <Badge tone="red">Given up</Badge>;
  return lastError ? <Badge tone="amber">Failing</Badge> : <Badge tone="blue">Pending</Badge>;
}

export function triesOf({ attempts }: DeliveryView): string {
  return `${attempts} ${attempts === 1 ? 'try' : 'tries'}`;
}

/** It claims no success: the delivery's own state shows how the new try went. */
export function Resend({
  delivery,
  onSent,
}: {
  delivery: DeliveryView;
  onSent: () => void;
}): JSX.Element | null {
  const { api, account } = useOperator();
  const action = useAction();
  if (!account.canAct) return null;
  const resend = (): void =>
    void action.run(() => api.post(`/deliveries/${delivery.id}/retry`)).then(onSent);
  return (
    <div class="row">
      <button type="button" class="small" onClick={resend}>
        Resend
      </button>
      {action.phase !== 'pending' && <ActionStatus of={action} pending="Sending…" />}
    </div>
  );
}
