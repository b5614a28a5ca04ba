import { adminPath } from '../admin/admin.routes.js';
import type { RouteSet } from '../http/routes.js';
import { A2AAdminApprovalsController } from './admin-approvals.controller.js';
import { A2AApprovalsController } from './approvals.controller.js';
import { A2AInboxController } from './inbox.controller.js';

const path: RouteSet['path'] = ({ options, prefix }) =>
  options.approvals === true ? `${prefix}/a2a-approvals` : undefined;

/** The page comes first, or Express would take `inbox` for an id. */
export const APPROVAL_ROUTES: RouteSet[] = [
  { controller: A2AInboxController, group: 'console', path },
  { controller: A2AApprovalsController, group: 'approvals', path },
  { controller: A2AAdminApprovalsController, group: 'admin', path: adminPath },
];
