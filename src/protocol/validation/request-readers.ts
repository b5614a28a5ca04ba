import 'reflect-metadata';
import { compact } from '../json.js';
import type { ProtocolVersion } from '../model.js';
import type {
  CancelTaskRequest,
  GetTaskRequest,
  ListTaskPushNotificationConfigsRequest,
  ListTasksRequest,
  SendMessageRequest,
  TaskPushNotificationConfig,
  TaskPushNotificationConfigRef,
} from '../operations.js';
import { v03 } from '../v03/codec.js';
import { invalidParams, readDto, type RequestLimits } from './read-dto.js';
import * as V03 from './v03.dto.js';
import * as V1 from './v1.dto.js';

type Reader<Request> = (params: unknown, limits: RequestLimits) => Request;

/** Checks the params of each operation in one version's shape, and gives them in the data model. */
interface RequestReaders {
  send: Reader<SendMessageRequest>;
  getTask: Reader<GetTaskRequest>;
  listTasks: Reader<ListTasksRequest>;
  taskId: Reader<{ id: string }>;
  cancel: Reader<CancelTaskRequest>;
  createPushConfig: Reader<TaskPushNotificationConfig & { taskId: string }>;
  getPushConfig: Reader<{ taskId: string; id?: string }>;
  listPushConfigs: Reader<ListTaskPushNotificationConfigsRequest>;
  deletePushConfig: Reader<TaskPushNotificationConfigRef>;
}

const v1Readers: RequestReaders = {
  send(params, limits) {
    const request = readDto(V1.SendMessageDto, params, limits) as SendMessageRequest;
    for (const [index, part] of request.message.parts.entries()) {
      keepOneOf(part, ['text', 'raw', 'url', 'data'], `message.parts[${index}]`);
    }
    const { configuration: given } = request;
    if (given?.taskPushNotificationConfig) {
      given.taskPushNotificationConfig = toPushConfig(given.taskPushNotificationConfig);
    }
    return request;
  },
  getTask: (params, limits) => readDto(V1.GetTaskDto, params, limits),
  listTasks: (params, limits) => readDto(V1.ListTasksDto, params, limits),
  taskId: (params, limits) => readDto(V1.TaskIdDto, params, limits),
  cancel: (params, limits) => readDto(V1.CancelTaskDto, params, limits),
  createPushConfig(params, limits) {
    const dto = readDto(V1.CreatePushConfigDto, params, limits);
    return { ...toPushConfig(dto), taskId: dto.taskId };
  },
  getPushConfig: (params, limits) => readDto(V1.PushConfigRefDto, params, limits),
  listPushConfigs: (params, limits) => readDto(V1.ListPushConfigsDto, params, limits),
  deletePushConfig: (params, limits) => readDto(V1.PushConfigRefDto, params, limits),
};

const v03Readers: RequestReaders = {
  send(params, limits) {
    const { message, configuration = {}, metadata } = readDto(V03.SendMessageDto, params, limits);
    message.parts.forEach(checkV03Part);
    const { pushNotificationConfig: inline, blocking, ...shared } = configuration;
    const taskPushNotificationConfig = inline && toPushConfig(inline);
    return {
      message: v03.decodeMessage(message),
      configuration: {
        ...shared,
        taskPushNotificationConfig,
        returnImmediately: blocking === false,
      },
      metadata,
    };
  },
  getTask: (params, limits) => readDto(V03.GetTaskDto, params, limits),
  listTasks(params, limits) {
    const { status, ...request } = readDto(V03.ListTasksDto, params, limits);
    return { ...request, status: status === undefined ? undefined : v03.decodeState(status) };
  },
  taskId: v1Readers.taskId,
  cancel: v1Readers.cancel,
  createPushConfig(params, limits) {
    const { taskId, pushNotificationConfig } = readDto(V03.SetPushConfigDto, params, limits);
    return { ...toPushConfig(pushNotificationConfig), taskId };
  },
  getPushConfig(params, limits) {
    const { id, pushNotificationConfigId } = readDto(V03.GetPushConfigDto, params, limits);
    return { taskId: id, id: pushNotificationConfigId };
  },
  listPushConfigs: (params, limits) => ({ taskId: v1Readers.taskId(params, limits).id }),
  deletePushConfig(params, limits) {
    const { id, pushNotificationConfigId } = readDto(V03.DeletePushConfigDto, params, limits);
    return { taskId: id, id: pushNotificationConfigId };
  },
};

export const REQUEST_READERS: Record<ProtocolVersion, RequestReaders> = {
  '1.0': v1Readers,
  '0.3': v03Readers,
};

function checkV03Part(part: V03.PartDto, index: number): void {
  const path = `message.parts[${index}]`;
  keepOneOf(part, ['text', 'file', 'data'], path);
  if (part[part.kind] === undefined) throw invalidParams(`${path}.${part.kind}`, 'is required');
  if (part.file) keepOneOf(part.file, ['bytes', 'uri'], `${path}.file`);
}

/** Serializers write the fields that are not set as `null` or `""`, so those yield to any other. */
function keepOneOf<T>(value: T, fields: (keyof T & string)[], path: string): void {
  let given = fields.filter((field) => value[field] !== undefined);
  for (const unset of [null, '']) {
    if (given.length > 1) given = given.filter((field) => value[field] !== unset);
  }
  if (given.length !== 1)
    throw invalidParams(path, `must have exactly one of ${fields.join(', ')}`);
  for (const field of fields)
    if (field !== given[0] && value[field] !== undefined) delete value[field];
}

function toPushConfig(dto: V1.PushConfigDto): TaskPushNotificationConfig {
  const { id, url, token, authentication: given } = dto;
  const scheme = given?.scheme ?? given?.schemes?.[0];
  if (given?.credentials && !scheme) throw invalidParams('authentication.scheme', 'is required');
  const authentication = scheme ? compact({ scheme, credentials: given?.credentials }) : undefined;
  return compact({ id, url, token, authentication });
}
