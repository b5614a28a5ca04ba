import {
  Allow,
  ArrayMaxSize,
  ArrayNotEmpty,
  IsBoolean,
  IsIn,
  IsInt,
  IsISO8601,
  IsNotEmpty,
  IsOptional,
  IsString,
  IsUUID,
  Matches,
  Max,
  Min,
} from 'class-validator';
import { MAX_LABELS } from '../../lib/labels.js';
import { FAILURE_KEY } from '../../log/failure.js';
import { WAIT_KINDS } from '../../engine/waits/kinds.js';
import type { TaskState } from '../../protocol/model.js';
import { TASK_STATES } from '../../protocol/task-state.js';
import { AUDIT_ACTIONS, type AuditAction } from '../../store/audit.repository.js';
import type { DeliveryState } from '../../store/entities.js';
import { BULK_LIMIT } from '../../tasks/repair/bulk-walk.js';
import {
  asFlag,
  asList,
  asStates,
  asTime,
  asWholeNumber,
  asWord,
  Spelled,
  trimmed,
} from './spellings.js';

const DELIVERY_STATES: DeliveryState[] = ['pending', 'delivered', 'dead'];
export const STATES = TASK_STATES.slice(1);
const WAIT_KIND_NAMES = Object.keys(WAIT_KINDS);
export const UNDO_STATES = ['owed', 'due', 'done', 'failed'] as const;

const BAD_CURSOR = { message: 'cursor is not one that this server gave' };

function optional(...rules: PropertyDecorator[]): PropertyDecorator {
  return (target, name) => [IsOptional(), ...rules].forEach((rule) => rule(target, name));
}

/** Postgres cannot compare a text that has a NUL in it. */
const name = optional(
  Spelled(trimmed),
  IsString(),
  IsNotEmpty(),
  // oxlint-disable-next-line no-control-regex
  Matches(/^[^\u0000]*$/, { message: '$property must be text with no NUL character' }),
);
const id = optional(Spelled(asWord), IsUUID());
const shortId = optional(
  Spelled(asWord),
  Matches(/^[\da-f-]{8,36}$/, {
    message: "$property must be a task's id, or at least 8 characters of it",
  }),
);
const BAD_TIME = { message: '$property must be a date, or a time such as 2026-01-31T09:00:00Z' };
const time = optional(
  Spelled(asTime),
  IsISO8601({ strict: true }, BAD_TIME),
  Matches(/^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/, BAD_TIME),
);
const upTo = (max: number): PropertyDecorator =>
  optional(Spelled(asWholeNumber), IsInt(), Min(1), Max(max));
const pageSize = upTo(500);
const flag = optional(Spelled(asFlag), IsBoolean());
const labels = optional(
  Spelled(asList),
  ArrayNotEmpty(),
  ArrayMaxSize(MAX_LABELS),
  Matches(/:/, { each: true, message: 'label must be key:value, such as order:17' }),
);
const stepName = optional(IsString(), IsNotEmpty());
const serialCursor = optional(Spelled(trimmed), Matches(/^\d{1,18}$/, BAD_CURSOR));

export class TaskFilterDto {
  @name agent?: string;
  @name skill?: string;
  @optional(Spelled(asStates), ArrayNotEmpty(), IsIn(STATES, { each: true })) state?: TaskState[];
  @name caller?: string;
  @name contextId?: string;
  @name tenant?: string;
  @labels label?: string[];
  @id parent?: string;
  @flag root?: boolean;
  @flag queued?: boolean;
  @flag blocked?: boolean;
  @optional(
    Spelled(asWord),
    Matches(FAILURE_KEY, { message: "failure must be that of a group's filter" }),
  )
  failure?: string;
  @optional(Spelled(asWord), IsIn(WAIT_KIND_NAMES)) waitsFor?: string;
  @optional(Spelled(asWord), IsIn(UNDO_STATES)) undo?: (typeof UNDO_STATES)[number];
  @time since?: string;
  @time before?: string;
}

export class TasksQuery extends TaskFilterDto {
  @name search?: string;
  @pageSize limit?: number;
  @name cursor?: string;
}

export class BulkBody extends TaskFilterDto {
  @optional(IsBoolean()) dryRun?: boolean;
  @upTo(BULK_LIMIT) limit?: number;
}

export class BulkRetryBody extends BulkBody {
  @optional(IsBoolean()) accept?: boolean;
  @stepName from?: string;
}

export class CheckBody extends TaskFilterDto {
  @upTo(600_000) replayGraceMs?: number;
}

export class FailuresQuery extends TaskFilterDto {
  @pageSize limit?: number;
  @name cursor?: string;
}

export class EventsQuery {
  @pageSize limit?: number;
  @optional(Spelled(trimmed), Matches(/^\d{1,9}$/, BAD_CURSOR)) cursor?: string;
}

export class AnswerBody {
  @optional(Allow()) data?: unknown;
  @optional(IsString()) text?: string;
  @optional(IsBoolean()) literal?: boolean;
  @optional(Spelled(asWord), IsString()) suspensionId?: string;
}

export class RetryBody {
  @optional(IsBoolean()) accept?: boolean;
  @stepName from?: string;
}

export class SignalBody {
  @IsString() @IsNotEmpty() topic!: string;
  @optional(Allow()) data?: unknown;
  @optional(IsString()) id?: string;
}

export class SignalsQuery {
  @pageSize limit?: number;
  @serialCursor cursor?: string;
}

export class DeliveryFilterDto {
  @shortId taskId?: string;
  @name agent?: string;
  @name caller?: string;
  @name tenant?: string;
  @name receiver?: string;
  @name listener?: string;
  @optional(Spelled(asWord), IsIn([...DELIVERY_STATES, 'failing'])) state?:
    DeliveryState | 'failing';
}

export class ResendBody extends DeliveryFilterDto {
  @optional(IsBoolean()) dryRun?: boolean;
  @upTo(BULK_LIMIT) limit?: number;
}

export class DeliveriesQuery extends DeliveryFilterDto {
  @pageSize limit?: number;
  @optional(Spelled(asWord), IsUUID('all', BAD_CURSOR)) cursor?: string;
}

export class AuditQuery {
  @shortId taskId?: string;
  @name actor?: string;
  @optional(Spelled(asWord), IsIn(AUDIT_ACTIONS)) action?: AuditAction;
  @pageSize limit?: number;
  @serialCursor cursor?: string;
}
