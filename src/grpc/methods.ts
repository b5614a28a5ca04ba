import type { MethodDefinition } from '@grpc/grpc-js';
import { isJsonObject } from '../protocol/json.js';
import type { Operation } from '../protocol/methods.js';
import type { JsonObject } from '../protocol/model.js';
import * as pb from './generated.js';

/**
 * Converts between the ProtoJSON that the other bindings carry and the bytes of a protobuf message.
 */
export interface Codec {
  encode(json: object): Buffer;
  decode(bytes: Buffer): JsonObject;
}

export interface Method {
  path: string;
  request: Codec;
  response: Codec;
}

interface JsonMapping<Message> {
  fromJSON(json: unknown): Message;
  toJSON(message: Message): unknown;
}

const EMPTY: JsonMapping<object> = { fromJSON: () => ({}), toJSON: () => ({}) };

/** The fields through which a request or a result leads to parts. */
const FIELDS_ABOVE_PARTS = ['task', 'tasks', 'status', 'statusUpdate', 'message', 'history'].concat(
  'artifact',
  'artifacts',
  'artifactUpdate',
  'parts',
);

const service = pb.A2AService;

export const SERVICE_NAME = 'lf.a2a.v1.A2AService';

export const METHODS: Record<Operation, Method> = {
  SendMessage: method(service.sendMessage, pb.SendMessageRequest, pb.SendMessageResponse),
  SendStreamingMessage: method(
    service.sendStreamingMessage,
    pb.SendMessageRequest,
    pb.StreamResponse,
  ),
  GetTask: method(service.getTask, pb.GetTaskRequest, pb.Task),
  ListTasks: method(service.listTasks, pb.ListTasksRequest, pb.ListTasksResponse),
  CancelTask: method(service.cancelTask, pb.CancelTaskRequest, pb.Task),
  SubscribeToTask: method(service.subscribeToTask, pb.SubscribeToTaskRequest, pb.StreamResponse),
  CreateTaskPushNotificationConfig: method(
    service.createTaskPushNotificationConfig,
    pb.TaskPushNotificationConfig,
    pb.TaskPushNotificationConfig,
  ),
  GetTaskPushNotificationConfig: method(
    service.getTaskPushNotificationConfig,
    pb.GetTaskPushNotificationConfigRequest,
    pb.TaskPushNotificationConfig,
  ),
  ListTaskPushNotificationConfigs: method(
    service.listTaskPushNotificationConfigs,
    pb.ListTaskPushNotificationConfigsRequest,
    pb.ListTaskPushNotificationConfigsResponse,
  ),
  DeleteTaskPushNotificationConfig: method(
    service.deleteTaskPushNotificationConfig,
    pb.DeleteTaskPushNotificationConfigRequest,
    EMPTY,
  ),
  GetExtendedAgentCard: method(
    service.getExtendedAgentCard,
    pb.GetExtendedAgentCardRequest,
    pb.AgentCard,
  ),
};

/**
 * The serializer that grpc-js is given. We encode and decode messages ourselves, because grpc-js
 * would hide why one is invalid.
 */
export const asBytes = (bytes: Buffer): Buffer => bytes;

function method<Request, Response>(
  definition: MethodDefinition<Request, Response>,
  request: JsonMapping<Request>,
  response: JsonMapping<Response>,
): Method {
  return {
    path: definition.path,
    request: codec(request, definition.requestSerialize, definition.requestDeserialize),
    response: codec(response, definition.responseSerialize, definition.responseDeserialize),
  };
}

function codec<Message>(
  mapping: JsonMapping<Message>,
  serialize: (message: Message) => Buffer,
  deserialize: (bytes: Buffer) => Message,
): Codec {
  return {
    encode(value) {
      // The value goes through JSON text, so that a `Date` or an `undefined` in data becomes what
      // it does over HTTP.
      const json: unknown = JSON.parse(JSON.stringify(value));
      const message = mapping.fromJSON(json);
      restoreNullData(json, message);
      return serialize(message);
    },
    decode(bytes) {
      const json = mapping.toJSON(deserialize(bytes)) as JsonObject;
      refuseNonJson(json);
      return json;
    },
  };
}

/**
 * Puts back each part's `data: null`, which the generated `fromJSON` takes for no content at all.
 */
function restoreNullData(json: unknown, message: unknown): void {
  if (Array.isArray(json) && Array.isArray(message)) {
    json.forEach((item, index) => restoreNullData(item, message[index]));
  }
  if (!isJsonObject(json) || !isJsonObject(message)) return;
  if (json.data === null) message.content ??= { $case: 'data', value: null };
  const payload = message.payload as { value: unknown } | undefined;
  for (const name of FIELDS_ABOVE_PARTS)
    restoreNullData(json[name], message[name] ?? payload?.value);
}

/**
 * Refuses NaN and the infinities, which a protobuf `Value` can hold and JSON would silently store
 * as `null`.
 */
function refuseNonJson(value: unknown): void {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new TypeError(`${value} is not a number of JSON`);
  }
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(refuseNonJson);
}
