import type { FunctionComponent } from 'preact';
import { AuditScreen } from './audit.js';
import { Overview } from './overview/overview.js';
import { Inbox } from './questions/inbox.js';
import { TaskList } from './tasks/task-list.js';
import { TaskPage } from './tasks/task-page.js';
import { WebhooksScreen } from './webhooks.js';

interface Screen {
  label: string;
  path: string;
  /** Shown at `#/<path>?<query>`. */
  List: FunctionComponent<{ query: Record<string, string> }>;
  /** Shown at `#/<path>/<id>`. */
  One?: FunctionComponent<{ id: string }>;
}

/** The console's screens, in the order of its tabs. An unknown address shows the first. */
export const SCREENS: [Screen, ...Screen[]] = [
  { label: 'Overview', path: '', List: Overview },
  { label: 'Inbox', path: 'inbox', List: Inbox },
  { label: 'Tasks', path: 'tasks', List: TaskList, One: TaskPage },
  { label: 'Webhooks', path: 'webhooks', List: WebhooksScreen },
  { label: 'Audit', path: 'audit', List: AuditScreen },
];
