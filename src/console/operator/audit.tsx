import type { JSX } from 'preact';
import type { AuditView } from '../../admin/replies.js';
import { isolated } from '../shared/direction.js';
import { Heading } from '../shared/frame.js';
import { Empty } from '../shared/notices.js';
import { PagedList } from '../shared/paged-list.js';
import { ExactTime } from '../shared/time.js';
import { isRecord, textOf, wordsOf } from '../shared/words.js';
import { BLOCKS } from './parts/blocks.js';
import { FilterForm, type Filter } from './parts/filter-form.js';
import { quoted } from './parts/names.js';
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
  'delivery.retry': 'Resent a delivery',
  'listener.forget': 'Forgot a listener',
};

const FILTERS: Filter[] = [
  { name: 'action', label: 'Action', choices: ACTIONS },
  { name: 'actor', label: 'Who' },
  { name: 'taskId', label: 'Task', isBroad: true, placeholder: 'Id or short id' },
];

const COLUMNS: Column<AuditView>[] = [
  { title: 'When', cell: ({ at }) => <ExactTime at={at} /> },
  { title: 'Who', wraps: true, cell: ({ actor }) => <bdi>{actor}</bdi> },
  { title: 'Action', cell: actionOf },
  { title: 'Task', cell: ({ taskId }) => taskId && <TaskLink id={taskId} /> },
  {
    title: 'Details',
    wraps: true,
    cell: ({ details }) => <span class="muted unclamped">{summaryOf(details)}</span>,
  },
];

/** Ids that mean nothing to a reader, and what the action's own words say. */
const LEFT_OUT = ['suspensionId', 'deliveryId', 'approvalId', 'approved', 'failure'];

function actionOf({ action, details: { approved } }: AuditView): string {
  const words = ACTIONS[action] ?? action;
  return typeof approved === 'boolean' ? `${words}: ${approved ? 'approved' : 'declined'}` : words;
}

function summaryOf(details: AuditView['details']): string {
  return Object.entries(details)
    .filter(([name]) => !LEFT_OUT.includes(name))
    .map(([name, value]) => `${wordsOf(name.replace(/Id$/, ''))}: ${detailOf(name, value)}`)
    .join(' · ');
}

function detailOf(name: string, value: unknown): string {
  if (isRecord(value)) return `(${summaryOf(value)})`;
  const text = textOf(value);
  const cause = name === 'blocked' && BLOCKS[text as keyof typeof BLOCKS]?.[0];
  return cause || (name === 'question' ? quoted(text) : isolated(text));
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
