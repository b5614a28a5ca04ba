import type { Provider } from '@nestjs/common';
import type { RouteSet } from '../http/routes.js';
import { DeliverySearch } from '../store/webhooks/delivery-search.js';
import { SignalSearch } from '../store/signal-search.js';
import { EventTimes } from '../store/task/event-times.js';
import { A2AAdminController } from './admin.controller.js';
import { BulkActions } from './tasks/bulk-actions.js';
import { A2AConsoleController } from './pages/console.controller.js';
import { Deliveries } from './deliveries.js';
import { Overview } from './overview.js';
import { PageServer } from './pages/page-server.js';
import { SignInProvider } from './pages/sign-in-provider.js';
import { TrailingSlash } from './pages/trailing-slash.js';
import { A2ARepairController } from './repair.controller.js';
import { TaskActions } from './tasks/task-actions.js';
import { A2AAdminTasksController } from './tasks/tasks.controller.js';
import { Timeline } from './tasks/timeline.js';

export const adminPath: RouteSet['path'] = ({ options, prefix }) =>
  options.admin && `${prefix}/a2a-admin`;

export const ADMIN_ROUTES: RouteSet[] = [
  { controller: A2AAdminController, group: 'admin', path: adminPath },
  { controller: A2AAdminTasksController, group: 'admin', path: adminPath },
  { controller: A2ARepairController, group: 'admin', path: adminPath },
  { controller: A2AConsoleController, group: 'console', path: adminPath },
];

export const ADMIN_PROVIDERS: Provider[] = [
  [DeliverySearch, EventTimes, SignalSearch],
  [BulkActions, Deliveries, Overview, TaskActions, Timeline],
  [PageServer, SignInProvider, TrailingSlash],
].flat();
