import type { PurgeResult } from '../../api/erasure.js';
import type { CheckResult, TaskRecord } from '../../api/repair.js';
import type { TokenUsage } from '../../api/run-options.js';
import type { ApprovalView, Approver, OperatorApprovalView } from '../approval-replies.js';
import type { StoredError } from '../../log/entries.js';
import type { Undo } from '../../log/replay.js';
import type { JsonObject } from '../../protocol/model.js';
import type * as reply from '../replies.js';

/**
 * The types that the OpenAPI document names. The build makes their JSON Schemas, with the doc
 * comments of their fields, so a new field needs no change here. A type that contains itself must
 * be listed.
 */
export interface Replies {
  Error: reply.ErrorReply;
  Operator: reply.Operator;
  Approver: Approver;
  Agent: reply.AgentView;
  Remote: reply.RemoteView;
  Question: reply.QuestionView;
  TaskError: StoredError;
  Wait: reply.WaitView;
  Signal: reply.SignalView;
  Undo: Undo;
  TokenUsage: TokenUsage;
  TaskSummary: reply.TaskSummary;
  Task: reply.TaskDetail;
  SignaledTask: reply.TaskDetail & { signal: reply.SentSignal };
  Event: reply.EventView;
  Approval: OperatorApprovalView;
  ApproverApproval: ApprovalView;
  BulkResult: reply.BulkResult;
  PurgeResult: PurgeResult;
  ResendResult: reply.ResendResult;
  CheckResult: CheckResult;
  FailureGroup: reply.FailureGroup;
  PausedSkill: reply.PausedSkill;
  SkillPause: reply.PauseReply;
  TaskRecord: TaskRecord;
  Delivery: reply.DeliveryView;
  Listener: reply.ListenerView;
  ForgottenListener: reply.ForgottenListener;
  Stats: reply.Stats;
  AuditRecord: reply.AuditView;
}

export function ref(name: keyof Replies): JsonObject {
  return { $ref: `#/components/schemas/${name}` };
}

export function page(name: keyof Replies): JsonObject {
  return {
    type: 'object',
    properties: {
      items: { type: 'array', items: ref(name) },
      nextCursor: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    },
    required: ['items', 'nextCursor'],
  };
}
