import type { JSX } from 'preact';
import type { TaskSummary } from '../../../admin/replies.js';
import { Heading } from '../../shared/frame.js';
import { Badge, Empty, Notice } from '../../shared/notices.js';
import { PagedList } from '../../shared/paged-list.js';
import { hrefOf } from '../../shared/route.js';
import { RelativeTime } from '../../shared/time.js';
import { BLOCKS } from '../parts/blocks.js';
import { Caller } from '../parts/caller.js';
import { FilterForm, type Filter } from '../parts/filter-form.js';
import { Labels } from '../parts/labels.js';
import { skillOf } from '../parts/names.js';
import { hasEnded, PAUSED, StateBadge, STATES, TaskLink } from '../parts/states.js';
import { StatsStrip } from '../parts/stats.js';
import { Table, type Column } from '../parts/table.js';
import { Queued, UNDO_STATES, UndoBadge, Wait, WAIT_KINDS } from '../parts/waits.js';

/** No task sleeps on a `takeMessages`. */
const { messages: _messages, ...LASTING_WAITS } = WAIT_KINDS;

const FILTERS: Filter[] = [
  { name: 'search', label: 'Search', isBroad: true, placeholder: 'Task id, caller or label' },
  {
    name: 'state',
    label: 'State',
    choices: {
      [PAUSED.join()]: 'Waiting',
      ...Object.fromEntries(Object.entries(STATES).map(([state, [label]]) => [state, label])),
    },
  },
  { name: 'waitsFor', label: 'Waits for', choices: LASTING_WAITS },
  { name: 'tenant', label: 'Tenant' },
  { name: 'label', label: 'Label', placeholder: 'key:value' },
  { name: 'agent', label: 'Agent', isRare: true },
  { name: 'skill', label: 'Skill', isRare: true },
  { name: 'contextId', label: 'Context', isRare: true },
  { name: 'since', label: 'Since (UTC)', type: 'date', isRare: true },
  { name: 'queued', label: 'Queued', choices: { true: 'Yes', false: 'No' }, isRare: true },
  { name: 'blocked', label: 'Blocked', choices: { true: 'Yes', false: 'No' }, isRare: true },
  {
    name: 'undo',
    label: 'Undo',
    choices: Object.fromEntries(
      Object.entries(UNDO_STATES).map(([state, [label]]) => [state, label]),
    ),
    isRare: true,
  },
  { name: 'root', label: 'Level', choices: { true: 'Roots', false: 'Children' }, isRare: true },
  { name: 'parent', label: 'Parent', placeholder: 'Its whole id', isRare: true },
];

const COLUMNS: Column<TaskSummary>[] = [
  {
    title: 'Task',
    cell: ({ id, parentId }) => (
      <div class="stack tight">
        <TaskLink id={id} />
        {parentId && (
          <span class="muted">
            of <TaskLink id={parentId} />
          </span>
        )}
      </div>
    ),
  },
  {
    title: 'State',
    cell: ({ state, undo, blocked }) => (
      <div class="badges">
        <StateBadge state={state} />
        {blocked && <Badge tone="amber">Blocked</Badge>}
        {undo && hasEnded(state) && <UndoBadge state={undo} />}
      </div>
    ),
  },
  {
    title: 'Agent / skill',
    wraps: true,
    cell: (task) => (
      <>
        {skillOf(task)}
        <Labels of={task.labels} />
      </>
    ),
  },
  {
    title: 'Caller',
    wraps: true,
    cell: (task) => <Caller of={task} />,
  },
  {
    title: 'Waits for, or error',
    wraps: true,
    cell: (task) => <Standing task={task} />,
  },
  { title: 'Updated', cell: ({ updatedAt }) => <RelativeTime at={updatedAt} /> },
];

function Standing({ task }: { task: TaskSummary }): JSX.Element | null {
  const {
    question,
    queued,
    waits: [wait, another],
  } = task;
  const { error, blocked, refusal } = task;
  if (task.decryptionError) return <>{BLOCKS.DECRYPTION_FAILED[0]}</>;
  if (question) return <bdi>{refusal?.prompt ?? question.prompt}</bdi>;
  if (error)
    return (
      <>
        {error.code !== undefined && <code>{error.code} </code>}
        <bdi>{error.message}</bdi>
      </>
    );
  if (blocked) return <>{BLOCKS[blocked.code][0]}</>;
  if (queued) return <Queued of={queued} />;
  return wait ? (
    <>
      <Wait of={wait} />
      {another && <span class="muted">, and more</span>}
    </>
  ) : null;
}

/** Every caller's tasks. */
export function TaskList({ query }: { query: Record<string, string> }): JSX.Element {
  const isFiltered = Object.keys(query).length > 0;
  const hint = isFiltered ? 'No task matches this filter.' : 'No agent has been called yet.';
  return (
    <>
      <Heading title="Tasks" hint="Of every caller, the latest first." />
      <StatsStrip />
      <FilterForm path="tasks" filters={FILTERS} query={query} />
      {query.failure && (
        <Notice tone="grey">
          These are the tasks of one group of failures. <a href={hrefOf('tasks')}>Show all tasks</a>
        </Notice>
      )}
      <PagedList<TaskSummary>
        path="/tasks"
        query={query}
        // A search may read every task.
        isCostly={!!query.search}
        empty={<Empty title="No tasks" hint={hint} />}
      >
        {(tasks) => <Table columns={COLUMNS} rows={tasks} />}
      </PagedList>
    </>
  );
}
