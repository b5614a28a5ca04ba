import type { JSX } from 'preact';
import type { TaskSummary } from '../../../admin/replies.js';
import { PagedList } from '../../shared/paged-list.js';
import { hrefOf } from '../../shared/route.js';
import { skillOf } from '../parts/names.js';
import { StateBadge, TaskLink } from '../parts/states.js';
import { Panel, type PanelProps } from './panel.js';

export function Children({ task: { id, childCount } }: PanelProps): JSX.Element | null {
  if (childCount === 0) return null;
  return (
    <Panel title={`Children (${childCount.toLocaleString('en')})`}>
      <PagedList<TaskSummary>
        path="/tasks"
        query={{ parent: id, limit: '10' }}
        empty={<p class="muted">They have been deleted.</p>}
      >
        {(children) => (
          <div class="stack tight">
            {children.map((child) => (
              <div key={child.id} class="row child">
                <TaskLink id={child.id} />
                <span>{skillOf(child)}</span>
                <span class="end">
                  <StateBadge state={child.state} />
                </span>
              </div>
            ))}
          </div>
        )}
      </PagedList>
      <a href={hrefOf('tasks', { parent: id })}>Filter them</a>
    </Panel>
  );
}
