import type { JsonObject, Message, Task, TaskState } from './model.js';

/** The `Authorization` header that a webhook expects. */
export interface AuthenticationInfo {
  scheme: string;
  credentials?: string;
}

/** A webhook that hears of a task's pauses and its end. */
export interface TaskPushNotificationConfig {
  id?: string;
  taskId?: string;
  url: string;
  /** Sent back as `X-A2A-Notification-Token`. */
  token?: string;
  authentication?: AuthenticationInfo;
}

/** How a caller wants a send to be handled. */
export interface SendMessageConfiguration {
  acceptedOutputModes?: string[];
  taskPushNotificationConfig?: TaskPushNotificationConfig;
  historyLength?: number;
  /** Reply as soon as the task is stored, instead of when it pauses or ends. */
  returnImmediately?: boolean;
}

/** Starts a task or, with `message.taskId`, answers a paused one. */
export interface SendMessageRequest {
  message: Message;
  configuration?: SendMessageConfiguration;
  metadata?: JsonObject;
}

/** The reply to a send. Exactly one field is set. */
export interface SendMessageResponse {
  task?: Task;
  message?: Message;
}

/** Reads a task. */
export interface GetTaskRequest {
  id: string;
  /** How many of the latest messages to include; all by default. */
  historyLength?: number;
}

/** Lists the caller's tasks, the latest status first. */
export interface ListTasksRequest {
  contextId?: string;
  status?: TaskState;
  pageSize?: number;
  pageToken?: string;
  historyLength?: number;
  statusTimestampAfter?: string;
  includeArtifacts?: boolean;
}

/** A page of tasks. `nextPageToken` is empty on the last one. */
export interface ListTasksResponse {
  tasks: Task[];
  nextPageToken: string;
  pageSize: number;
  totalSize: number;
}

/** Cancels a task. */
export interface CancelTaskRequest {
  id: string;
  metadata?: JsonObject;
}

/** Follows a task's events. */
export interface SubscribeToTaskRequest {
  id: string;
}

/** Names one webhook config of a task, to get or delete it. */
export interface TaskPushNotificationConfigRef {
  taskId: string;
  id: string;
}

/** Lists a task's webhook configs. */
export interface ListTaskPushNotificationConfigsRequest {
  taskId: string;
  pageSize?: number;
  pageToken?: string;
}

/** A page of webhook configs. */
export interface ListTaskPushNotificationConfigsResponse {
  configs: TaskPushNotificationConfig[];
  nextPageToken?: string;
}
