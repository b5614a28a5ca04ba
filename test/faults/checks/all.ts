import { BASIC_CHECKS } from './basic.js';
import { CONNECTION_CHECKS } from './connections.js';
import { DEPLOY_CHECKS } from './deploys.js';
import { EVENT_CHECKS } from './events.js';
import { ISOLATION_CHECKS } from './isolation.js';
import { MESSAGE_CHECKS } from './messages.js';
import { RETRY_CHECKS } from './retries.js';
import { STOP_CHECKS } from './stops.js';

/** By name, the checks of a task's record. */
export const CHECKS: Record<string, (record) => Iterable<string>> = {
  ...BASIC_CHECKS,
  ...STOP_CHECKS,
  ...ISOLATION_CHECKS,
  ...MESSAGE_CHECKS,
  ...RETRY_CHECKS,
  ...DEPLOY_CHECKS,
  ...CONNECTION_CHECKS,
  ...EVENT_CHECKS,
};
