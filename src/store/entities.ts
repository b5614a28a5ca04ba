import { EntitySchema } from 'typeorm';
import type { ProtocolVersion, TaskState } from '../protocol/model.js';

// Schemas rather than decorated classes, which would join TypeORM's process-wide metadata.
// Tasks and their events are on the hot path, and are written by hand: see task-statements.ts.

export interface PushConfigRow {
  taskId: string;
  id: string;
  /** The order of registration. */
  position: string;
  version: ProtocolVersion;
  url: string;
  /** The token and the authentication, through the `SecretBox`. */
  sealed: string;
}

export const PushConfigEntity = new EntitySchema<PushConfigRow>({
  name: 'push_config',
  columns: {
    taskId: { name: 'task_id', type: 'uuid', primary: true },
    id: { type: 'text', primary: true },
    position: { type: 'bigint', insert: false, update: false },
    version: { type: 'text' },
    url: { type: 'text' },
    sealed: { type: 'text' },
  },
});

export type DeliveryState = 'pending' | 'delivered' | 'dead';

export interface DeliveryRow {
  id: string;
  taskId: string;
  /** The receiver: `configId` for a webhook, or `listener` for an event. The other is null. */
  configId: string | null;
  listener: string | null;
  /** The body is the task as it stood at this event. */
  seq: number;
  taskState: TaskState;
  state: DeliveryState;
  attempts: number;
  lastError: string | null;
  createdAt: Date;
  /** When the present series of tries began. */
  queuedAt: Date;
  attemptedAt: Date | null;
}

export const DeliveryEntity = new EntitySchema<DeliveryRow>({
  name: 'webhook_delivery',
  columns: {
    id: { type: 'uuid', primary: true },
    taskId: { name: 'task_id', type: 'uuid' },
    configId: { name: 'config_id', type: 'text', nullable: true },
    listener: { type: 'text', nullable: true },
    seq: { type: 'integer' },
    taskState: { name: 'task_state', type: 'text' },
    state: { type: 'text' },
    attempts: { type: 'integer' },
    lastError: { name: 'last_error', type: 'text', nullable: true },
    createdAt: { name: 'created_at', type: 'timestamptz' },
    queuedAt: { name: 'queued_at', type: 'timestamptz' },
    attemptedAt: { name: 'attempted_at', type: 'timestamptz', nullable: true },
  },
});

export interface CredentialRow {
  taskId: string;
  suspensionId: string;
  /** The message that answered a `requireAuth`, through the `SecretBox`. */
  sealed: string;
}

export const CredentialEntity = new EntitySchema<CredentialRow>({
  name: 'credential',
  columns: {
    taskId: { name: 'task_id', type: 'uuid', primary: true },
    suspensionId: { name: 'suspension_id', type: 'uuid', primary: true },
    sealed: { type: 'text' },
  },
});

export const ENTITIES = [PushConfigEntity, DeliveryEntity, CredentialEntity];
