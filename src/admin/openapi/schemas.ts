import type { JsonObject } from '../../protocol/model.js';
import { AUDIT_ACTIONS } from '../../store/audit.repository.js';
import { DELIVERY_STATES, STATES, UNDO_STATES, WAIT_KIND_NAMES } from '../requests/requests.dto.js';

const text = { type: 'string' };
const count = { type: 'integer' };
const flag = { type: 'boolean' };
const time = { type: 'string', format: 'date-time' };
const state = { type: 'string', enum: STATES };
const anyJson = {};
const labels = { type: 'object', additionalProperties: text };
const tokens = { inputTokens: count, outputTokens: count };

export const ref = (name: string): JsonObject => ({ $ref: `#/components/schemas/${name}` });
const oneOf = (...words: string[]): JsonObject => ({ type: 'string', enum: words });
const listOf = (items: JsonObject): JsonObject => ({ type: 'array', items });
const orNull = (schema: JsonObject): JsonObject => ({ anyOf: [schema, { type: 'null' }] });
const ofProtocol = (name: string): JsonObject => ({
  type: 'object',
  description: `An A2A 1.0 ${name}.`,
});

function object(required: JsonObject, optional: JsonObject = {}): JsonObject {
  return {
    type: 'object',
    properties: { ...required, ...optional },
    required: Object.keys(required),
  };
}

export function page(name: string): JsonObject {
  return object({ items: listOf(ref(name)), nextCursor: orNull(text) });
}

const BLOCK_CODES = ['DIVERGED', 'SKILL_REMOVED', 'REPLAY_FAILED', 'PARENT_FAILED', 'ERROR'];
const blockCode = oneOf(...BLOCK_CODES);
const calls = listOf(object({ name: text }, { kind: text, asks: labels }));
const skill = { agent: text, skill: text };
const pause = { by: text, since: time, waiting: count };
const anyObjects = listOf({ type: 'object' });
const summary = {
  id: text,
  contextId: text,
  agent: text,
  skill: text,
  callerId: text,
  state,
  createdAt: time,
  updatedAt: time,
  labels,
  waits: listOf(ref('Wait')),
};
const refusal = object({ reason: text, prompt: text });
const outcome = {
  tenant: text,
  parentId: text,
  queued: object(
    { since: time, reason: oneOf('replica', 'concurrency', 'rate', 'order', 'paused') },
    { behind: text },
  ),
  blocked: object(
    { code: blockCode, message: text, since: time },
    { calls: object({ stored: calls, asked: calls }) },
  ),
  undo: oneOf(...UNDO_STATES),
  question: ref('Question'),
  refusal,
  error: ref('TaskError'),
};
const detail = {
  ...summary,
  attempts: count,
  childCount: count,
  undos: listOf(ref('Undo')),
  steps: listOf(object({ name: text, tries: count }, { value: anyJson, error: ref('TaskError') })),
  status: ofProtocol('TaskStatus'),
  history: listOf(ofProtocol('Message')),
};
const detailExtras = {
  ...outcome,
  whyNotRetried: text,
  unconfirmedAnswer: text,
  parent: object({ id: text, name: text, rootId: text }),
  usage: object({ ...tokens, models: listOf(ref('TokenUsage')) }),
  artifacts: listOf(ofProtocol('Artifact')),
};
const approval = {
  id: text,
  taskId: text,
  prompt: text,
  payload: anyJson,
  requester: text,
  createdAt: time,
  count,
  state: oneOf('open', 'approved', 'declined', 'expired', 'withdrawn'),
  votes: listOf(object({ by: text, approved: flag, at: time }, { reason: text, override: flag })),
};
const approvalExtras = {
  expiresAt: time,
  myVote: object({ approved: flag, at: time }, { reason: text }),
};

/** The shapes of the replies. */
export const SCHEMAS: Record<string, JsonObject> = {
  Error: object({ statusCode: count, message: { anyOf: [text, listOf(text)] }, error: text }),
  Operator: object({ id: text, canAct: flag }, { name: text, readOnly: flag }),
  Approver: object({ id: text, toVote: count, voted: count }, { name: text }),
  Agent: object({
    id: text,
    name: text,
    skills: listOf(
      object(
        { id: text, name: text, description: text, scopes: listOf(text) },
        { paused: ref('PausedSkill') },
      ),
    ),
    signing: object({ signed: flag, keyIds: listOf(text) }),
    card: ofProtocol('AgentCard'),
  }),
  Remote: object(
    { name: text, usable: flag, verified: flag },
    { signed: flag, card: ofProtocol('AgentCard'), error: text },
  ),
  Question: object(
    { suspensionId: text, name: text, prompt: text },
    {
      suspendPayload: anyJson,
      resumeSchema: { type: 'object' },
      approverScopes: listOf(text),
      expiresAt: time,
    },
  ),
  TaskError: object(
    { name: text, message: text },
    {
      kind: text,
      status: count,
      code: { anyOf: [text, count] },
      stack: text,
      class: text,
      fields: {
        type: 'object',
        additionalProperties: object({}, { value: anyJson, types: anyJson }),
      },
      omitted: listOf(text),
      cause: ref('TaskError'),
      errors: listOf(ref('TaskError')),
    },
  ),
  Wait: object(
    { name: text, kind: oneOf(...WAIT_KIND_NAMES) },
    {
      until: time,
      topic: text,
      schema: { type: 'object' },
      taskId: text,
      remote: text,
      suspensionId: text,
      approvalId: text,
      openedAt: time,
      tries: count,
    },
  ),
  Signal: object(
    { id: text, topic: text, at: time, passedOver: flag, bytes: count },
    { data: anyJson },
  ),
  Undo: object(
    { name: text, state: oneOf('owed', 'done', 'failed') },
    { tries: count, error: ref('TaskError') },
  ),
  TokenUsage: object(tokens, { model: text }),
  TaskSummary: object(summary, outcome),
  Task: object(detail, detailExtras),
  SignaledTask: object(
    {
      ...detail,
      signal: object({ outcome: oneOf('stored', 'corrected', 'repeated') }, { id: text }),
    },
    detailExtras,
  ),
  Event: object(
    { seq: count, at: time, kind: text },
    {
      state,
      name: text,
      by: text,
      message: ofProtocol('Message'),
      artifact: ofProtocol('Artifact'),
      append: flag,
      tries: count,
      value: anyJson,
      error: ref('TaskError'),
      remote: text,
      remoteTaskId: text,
      replica: text,
      cause: oneOf('crash', 'handover'),
      wait: ref('Wait'),
      code: blockCode,
      reason: text,
      refused: flag,
      refusal,
      signalId: text,
      round: count,
      usage: ref('TokenUsage'),
      labels,
    },
  ),
  Approval: object({ ...approval, agent: text, skill: text }, approvalExtras),
  ApproverApproval: object(approval, approvalExtras),
  BulkResult: object({ dryRun: flag, count, taskIds: listOf(text), hasMore: flag }),
  ResendResult: object({ dryRun: flag, count, deliveryIds: listOf(text), hasMore: flag }),
  CheckResult: object(
    {
      checked: count,
      problems: listOf(
        object({ taskId: text, code: oneOf(...BLOCK_CODES, 'REFUSED'), message: text }),
      ),
    },
    { omitted: count },
  ),
  FailureGroup: object(
    {
      ...skill,
      error: object({ name: text, message: text }, { code: { anyOf: [text, count] } }),
      latestTaskId: text,
      count,
      retryable: count,
      firstAt: time,
      lastAt: time,
      counts: listOf(count),
      filter: { type: 'object', description: 'For GET /tasks and POST /tasks/retry.' },
    },
    { step: text, blocked: blockCode },
  ),
  PausedSkill: object({ ...skill, ...pause }),
  SkillPause: object({ ...skill, paused: flag }, pause),
  TaskRecord: object({
    format: count,
    exportedAt: time,
    tasks: anyObjects,
    audit: listOf(ref('AuditRecord')),
  }),
  Delivery: object({
    id: text,
    taskId: text,
    ...skill,
    callerId: text,
    tenant: orNull(text),
    configId: text,
    url: text,
    seq: count,
    taskState: state,
    state: { type: 'string', enum: DELIVERY_STATES },
    attempts: count,
    lastError: orNull(text),
    createdAt: time,
    attemptedAt: orNull(time),
  }),
  Stats: object({
    tasks: object(Object.fromEntries(STATES.map((name) => [name, count]))),
    agents: listOf(object({ agent: text, state, count })),
    backlog: object({
      count,
      skills: listOf(object({ agent: text, skill: text, count, since: time })),
    }),
    oldestQuestion: orNull(ref('TaskSummary')),
    deliveries: object({ pending: count, dead: count }),
    failingDeliveries: count,
    undos: object({ due: count, failed: count }),
    pausedChildren: count,
    blocked: object({ count, skills: listOf(object({ ...skill, code: blockCode, count })) }),
    pausedSkills: listOf(ref('PausedSkill')),
  }),
  AuditRecord: object({
    id: text,
    at: time,
    actor: text,
    action: { type: 'string', enum: AUDIT_ACTIONS },
    taskId: orNull(text),
    details: { type: 'object' },
  }),
};
