import type { DtoClass } from '../../agents/dto.js';
import {
  AdminApprovalsQuery,
  OwnApprovalsQuery,
  VoteDto,
} from '../requests/approval-requests.dto.js';
import type { JsonObject } from '../../protocol/model.js';
import * as dto from '../requests/requests.dto.js';
import { page, ref } from './reply-types.js';

export interface Operation {
  route: `${'get' | 'post' | 'delete'} /${string}`;
  summary: string;
  query?: DtoClass;
  body?: DtoClass;
  isBodyOptional?: boolean;
  /** The schema of the reply. An operation with none answers 204. */
  reply?: JsonObject;
  streams?: boolean;
}

/** The admin routes, by their OpenAPI operation ids. */
export const ADMIN_OPERATIONS: Record<string, Operation> = {
  getOperator: { route: 'get /me', summary: 'Who the token is.', reply: ref('Operator') },
  listAgents: { route: 'get /agents', summary: "This replica's agents.", reply: page('Agent') },
  listRemotes: {
    route: 'get /remotes',
    summary: 'The configured remote agents, and whether their cards verify.',
    reply: page('Remote'),
  },
  getStats: { route: 'get /stats', summary: 'How the work stands.', reply: ref('Stats') },
  listTasks: {
    route: 'get /tasks',
    summary:
      "Every caller's tasks, the latest status first. search is an id, a short id or part of a caller or of a label's value.",
    query: dto.TasksQuery,
    reply: page('TaskSummary'),
  },
  cancelTasks: {
    route: 'post /tasks/cancel',
    summary: 'Cancels the unfinished tasks that match a filter.',
    body: dto.BulkBody,
    reply: ref('BulkResult'),
  },
  purgeTasks: {
    route: 'post /tasks/purge',
    summary:
      'Deletes the finished tasks that match a filter, with their children, and says which it left.',
    body: dto.BulkBody,
    reply: ref('PurgeResult'),
  },
  retryTasks: {
    route: 'post /tasks/retry',
    summary: 'Retries the failed and blocked tasks that match a filter, each once.',
    body: dto.BulkRetryBody,
    reply: ref('BulkResult'),
  },
  checkTasks: {
    route: 'post /tasks/check',
    summary:
      "Replays the unfinished tasks that match under this replica's code, and writes nothing; with progress for Accept: text/event-stream.",
    body: dto.CheckBody,
    isBodyOptional: true,
    reply: ref('CheckResult'),
    streams: true,
  },
  listFailures: {
    route: 'get /failures',
    summary: 'Failed and blocked tasks in groups by skill, step and error, the latest first.',
    query: dto.FailuresQuery,
    reply: page('FailureGroup'),
  },
  exportTask: {
    route: 'get /tasks/{id}/export',
    summary:
      'A task with its children, votes and audit, for AgentTester.load. It needs the admin scope.',
    reply: ref('TaskRecord'),
  },
  pauseSkill: {
    route: 'post /agents/{agent}/skills/{skill}/pause',
    summary: 'No replica starts or wakes a run of the skill. Its tasks are still taken, and wait.',
    reply: ref('SkillPause'),
  },
  resumeSkill: {
    route: 'post /agents/{agent}/skills/{skill}/resume',
    summary: 'Lets the tasks of a paused skill go on.',
    reply: ref('SkillPause'),
  },
  getTask: { route: 'get /tasks/{id}', summary: 'One task in full.', reply: ref('Task') },
  deleteTask: {
    route: 'delete /tasks/{id}',
    summary: 'Deletes a finished task with its children.',
  },
  listEvents: {
    route: 'get /tasks/{id}/events',
    summary: "The task's timeline, oldest first; live with Accept: text/event-stream.",
    query: dto.EventsQuery,
    reply: page('Event'),
    streams: true,
  },
  answerTask: {
    route: 'post /tasks/{id}/answer',
    summary:
      'Answers the open question, with either data or text. Literal text is never read as JSON.',
    body: dto.AnswerBody,
    reply: ref('Task'),
  },
  signalTask: {
    route: 'post /tasks/{id}/signal',
    summary:
      'Sends a task a signal. A second with the same topic and id is the same signal, unless it corrects one that was passed over.',
    body: dto.SignalBody,
    reply: ref('SignaledTask'),
  },
  listSignals: {
    route: 'get /tasks/{id}/signals',
    summary: 'The signals that the task has not taken, oldest first.',
    query: dto.SignalsQuery,
    reply: page('Signal'),
  },
  undoTask: {
    route: 'post /tasks/{id}/undo',
    summary: 'Runs the undos that an ended task still owes, or that failed.',
    reply: ref('Task'),
  },
  cancelTask: { route: 'post /tasks/{id}/cancel', summary: 'Cancels a task.', reply: ref('Task') },
  retryTask: {
    route: 'post /tasks/{id}/retry',
    summary:
      'Runs a failed or a blocked task on. accept excuses the differences that its block named, and from goes back to a step.',
    body: dto.RetryBody,
    isBodyOptional: true,
    reply: ref('Task'),
  },
  listApprovals: {
    route: 'get /approvals',
    summary:
      'The open approvals with their votes, the latest first; with taskId, all of that task.',
    query: AdminApprovalsQuery,
    reply: page('Approval'),
  },
  getApproval: { route: 'get /approvals/{id}', summary: 'One approval.', reply: ref('Approval') },
  overrideApproval: {
    route: 'post /approvals/{id}/override',
    summary: "Decides an approval in its approvers' place. It is audited as approval.override.",
    body: VoteDto,
    reply: ref('Approval'),
  },
  listDeliveries: {
    route: 'get /deliveries',
    summary: 'Deliveries to webhooks and listeners, the latest first.',
    query: dto.DeliveriesQuery,
    reply: page('Delivery'),
  },
  retryDeliveries: {
    route: 'post /deliveries/retry',
    summary:
      'Sends the deliveries that match a filter again, the oldest first. state is failing by default.',
    body: dto.ResendBody,
    reply: ref('ResendResult'),
  },
  retryDelivery: {
    route: 'post /deliveries/{id}/retry',
    summary: 'Sends a webhook or an event again, now.',
    reply: ref('Delivery'),
  },
  listListeners: {
    route: 'get /listeners',
    summary: "Every replica's listeners of task events, with what each is owed.",
    reply: page('Listener'),
  },
  forgetListener: {
    route: 'post /listeners/{listener}/forget',
    summary: 'Drops the undelivered events of a listener that no replica has, and owes it no more.',
    reply: ref('ForgottenListener'),
  },
  listAuditRecords: {
    route: 'get /audit',
    summary: 'Who did what, the latest first.',
    query: dto.AuditQuery,
    reply: page('AuditRecord'),
  },
  getOpenApi: { route: 'get /openapi.json', summary: 'This document.', reply: { type: 'object' } },
};

/** The approvers' routes, which any authenticated caller may use. */
export const APPROVER_OPERATIONS: Record<string, Operation> = {
  getApprover: {
    route: 'get /a2a-approvals/me',
    summary: 'Who the token is, and how many open approvals lack and have their vote.',
    reply: ref('Approver'),
  },
  listOwnApprovals: {
    route: 'get /a2a-approvals',
    summary:
      'The open approvals that the caller may vote on, the latest first; with voted, only those that have or lack their vote.',
    query: OwnApprovalsQuery,
    reply: page('ApproverApproval'),
  },
  getOwnApproval: {
    route: 'get /a2a-approvals/{id}',
    summary: 'One approval. For a caller who may not vote on it, it is a 404.',
    reply: ref('ApproverApproval'),
  },
  vote: {
    route: 'post /a2a-approvals/{id}',
    summary: 'Votes. The same vote again counts once, and a changed or late one is a 409.',
    body: VoteDto,
    reply: ref('ApproverApproval'),
  },
};
