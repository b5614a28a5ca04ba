import type { JSX } from 'preact';
import type { AuditView } from '../../admin/replies.js';
import { Heading } from '../shared/frame.js';
import { Empty } from '../shared/notices.js';
import { PagedList } from '../shared/paged-list.js';
import { ExactTime } from '../shared/time.js';
import { textOf, wordsOf } from '../shared/words.js';
import { FilterForm, type Filter } from './parts/filter-form.js';
import { TaskLink } from './parts/states.js';
import { Table, type Column } from './parts/table.js';

/** An action that is not here is shown by its name. */
const ACTIONS: Record<string, string> = {
  'task.answer': 'Answered',
  'task.signal': 'Sent a signal',
  'task.undo': 'Asked for an undo',
  'answer.refused': 'Had an answer refused',
  'task.cancel': 'Canceled',
  'task.retry': 'Retried',
  'task.delete': 'Deleted',
  'task.export': 'Exported',
  'skill.pause': 'Paused a skill',
  'skill.resume': 'Resumed a skill',
  'approval.vote': 'Voted',
  'approval.override': 'Overrode an approval',
  'delivery.retry': 'Resent a webhook',
};

const FILTERS: Filter[] = [
  { name: 'action', label: 'Action', choices: ACTIONS },
  { name: 'actor', label: 'Who' },
  { name: 'taskId', label: 'Task', isBroad: true, placeholder: 'Its whole id' },
];

const COLUMNS: Column<AuditView>[] = [
  { title: 'When', cell: ({ at }) => <ExactTime at={at} /> },
  { title: 'Who', wraps: true, cell: ({ actor }) => actor },
  { title: 'Action', cell: ({ action }) => ACTIONS[action] ?? action },
  { title: 'Task', cell: ({ taskId }) => taskId && <TaskLink id={taskId} /> },
  {
    title: 'Details',
    wraps: true,
    cell: ({ details }) => <span class="muted unclamped">{summaryOf(details)}</span>,
  },
];

function summaryOf(details: AuditView['details']): string {
  const {
    suspensionId: _question,
    deliveryId: _delivery,
    approvalId: _approval,
    ...readable
  } = details;
  return Object.entries(readable)
    .map(([name, value]) => `${wordsOf(name.replace(/Id$/, ''))}: ${textOf(value)}`)
    .join(' · ');
}

export function AuditScreen({ query }: { query: Record<string, string> }): JSX.Element {
  const hint =
    Object.keys(query).length > 0 ? 'None matches this filter.' : 'No operator has acted yet.';
  return (
    <>
      <Heading title="Audit" hint="Who did what, the latest first." />
      <FilterForm path="audit" filters={FILTERS} query={query} />
      <PagedList<AuditView>
        path="/audit"
        query={query}
        empty={<Empty title="No records" hint={hint} />}
      >
        {(records) => <Table columns={COLUMNS} rows={records} />}
      </PagedList>
    </>
  );
}
