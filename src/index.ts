export { A2AModule } from './a2a.module.js';
export type {
  A2AModuleAsyncOptions,
  A2AModuleOptions,
  A2AOptionsFactory,
  A2AStaticOptions,
} from './a2a.options.js';
export { A2AHealthIndicator, type A2AHealth } from './admin/health.indicator.js';
export { A2AAgent, type A2AAgentOptions } from './agents/agent.decorator.js';
export { OnTaskEvent } from './agents/on-task-event.decorator.js';
export { Input, Run, type SkillRequest } from './agents/param.decorators.js';
export {
  Skill,
  SkillRouter,
  type ApprovalOptions,
  type ConcurrencyLimit,
  type LimitScope,
  type NewTaskInfo,
  type RateLimit,
  type SkillOptions,
} from './agents/skill.decorator.js';
export { CardSigningGuard } from './auth/card-signing.guard.js';
export type * from './api/approvals.js';
export type * from './api/around-run.js';
export type { Caller, CallerInput } from './api/caller.js';
export type * from './api/erasure.js';
export type * from './api/options.js';
export type * from './api/repair.js';
export type { SigningKey } from './api/signing-key.js';
export * from './api/skill-errors.js';
export type * from './api/run-options.js';
export type * from './api/skill-run.js';
export type { Stored } from './api/stored.js';
export type * from './api/transactions.js';
export type * from './api/task-event.js';
export { A2AError } from './protocol/errors.js';
export type {
  Artifact,
  Message,
  Part,
  StreamResponse,
  Task,
  TaskState,
  TaskStatus,
} from './protocol/model.js';
export { receiptsOf, type MessageReceipt } from './protocol/receipts.js';
export { getRemoteAgentToken, InjectRemoteAgent } from './remotes/remote.module.js';
export type * from './remotes/remote.options.js';
export { A2ATasksService } from './tasks/a2a-tasks.service.js';
export type * from './api/task-options.js';
export type * from './api/task-list.js';
