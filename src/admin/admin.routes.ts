import type { RouteSet } from '../http/routes.js';
import { A2AAdminController } from './admin.controller.js';
import { A2AConsoleController } from './pages/console.controller.js';
import { A2ARepairController } from './repair.controller.js';
import { A2AAdminTasksController } from './tasks/tasks.controller.js';

export const adminPath: RouteSet['path'] = ({ options, prefix }) =>
  options.admin && `${prefix}/a2a-admin`;

export const ADMIN_ROUTES: RouteSet[] = [
  { controller: A2AAdminController, group: 'admin', path: adminPath },
  { controller: A2AAdminTasksController, group: 'admin', path: adminPath },
  { controller: A2ARepairController, group: 'admin', path: adminPath },
  { controller: A2AConsoleController, group: 'console', path: adminPath },
];
