/** Free-form JSON fields, as in `metadata`. */
export type JsonObject = Record<string, unknown>;

/** A version of A2A that this package speaks. */
export type ProtocolVersion = '0.3' | '1.0';

/** Who wrote a message. */
export type Role = 'ROLE_USER' | 'ROLE_AGENT';

/** Where a task stands. */
export type TaskState =
  | 'TASK_STATE_UNSPECIFIED'
  | 'TASK_STATE_SUBMITTED'
  | 'TASK_STATE_WORKING'
  | 'TASK_STATE_COMPLETED'
  | 'TASK_STATE_FAILED'
  | 'TASK_STATE_CANCELED'
  | 'TASK_STATE_INPUT_REQUIRED'
  | 'TASK_STATE_REJECTED'
  | 'TASK_STATE_AUTH_REQUIRED';

/** A piece of content. Exactly one of `text`, `raw`, `url` and `data` is set. */
export interface Part {
  text?: string;
  /** A file's bytes, in base64. */
  raw?: string;
  /** Where a file can be fetched. */
  url?: string;
  /** Any JSON value, `null` included. */
  data?: unknown;
  filename?: string;
  mediaType?: string;
  metadata?: JsonObject;
}

/** One turn between a caller and an agent. */
export interface Message {
  messageId: string;
  role: Role;
  parts: Part[];
  contextId?: string;
  taskId?: string;
  metadata?: JsonObject;
  extensions?: string[];
  referenceTaskIds?: string[];
}

/** An output of a task. */
export interface Artifact {
  artifactId: string;
  parts: Part[];
  name?: string;
  description?: string;
  metadata?: JsonObject;
  extensions?: string[];
}

/** A task's state, with what the agent last said about it. */
export interface TaskStatus {
  state: TaskState;
  message?: Message;
  /** ISO 8601, in UTC. */
  timestamp?: string;
}

/** A unit of work that an agent does for a caller. */
export interface Task {
  id: string;
  contextId: string;
  status: TaskStatus;
  artifacts?: Artifact[];
  history?: Message[];
  metadata?: JsonObject;
}

/** A task's status changed. */
export interface TaskStatusUpdateEvent {
  taskId: string;
  contextId: string;
  status: TaskStatus;
  metadata?: JsonObject;
}

/** An artifact was made or replaced or, with `append`, grew. */
export interface TaskArtifactUpdateEvent {
  taskId: string;
  contextId: string;
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  metadata?: JsonObject;
}

/** One event of a stream. Exactly one field is set. */
export interface StreamResponse {
  task?: Task;
  message?: Message;
  statusUpdate?: TaskStatusUpdateEvent;
  artifactUpdate?: TaskArtifactUpdateEvent;
}
