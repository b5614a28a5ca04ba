import type { TaskState } from '../model.js';
import type { V03TaskState } from './types.js';

export const V03_STATES: Readonly<Record<TaskState, V03TaskState>> = {
  TASK_STATE_UNSPECIFIED: 'unknown',
  TASK_STATE_SUBMITTED: 'submitted',
  TASK_STATE_WORKING: 'working',
  TASK_STATE_COMPLETED: 'completed',
  TASK_STATE_FAILED: 'failed',
  TASK_STATE_CANCELED: 'canceled',
  TASK_STATE_INPUT_REQUIRED: 'input-required',
  TASK_STATE_REJECTED: 'rejected',
  TASK_STATE_AUTH_REQUIRED: 'auth-required',
};

/**
 * In 0.3 `data` must be an object. Any other value travels as `{ value }` with this flag in the
 * part's metadata, which is what the official SDK does.
 */
export const WRAPPED_DATA_FLAG = 'data_part_compat';
