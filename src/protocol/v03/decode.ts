import { A2AError } from '../errors.js';
import { Fields, type ReadRules } from '../fields.js';
import { compact } from '../json.js';
import { ModelReader, readWebhook } from '../model-reader.js';
import type {
  Artifact,
  JsonObject,
  Message,
  Part,
  Role,
  StreamResponse,
  Task,
  TaskState,
} from '../model.js';
import type {
  SendMessageConfiguration,
  SendMessageRequest,
  SendMessageResponse,
  TaskPushNotificationConfig,
} from '../operations.js';
import { TASK_STATES } from '../task-state.js';
import { V03_STATES, WRAPPED_DATA_FLAG } from './spellings.js';

const REPLY: ReadRules = { reason: 'INVALID_AGENT_RESPONSE' };
const REQUEST: ReadRules = { reason: 'INVALID_PARAMS' };

const STATES = new Map<unknown, TaskState>(TASK_STATES.map((state) => [V03_STATES[state], state]));
const ROLES = new Map<unknown, Role>([
  ['user', 'ROLE_USER'],
  ['agent', 'ROLE_AGENT'],
]);

const read = new ModelReader({
  part: readPart,
  role: (role) => ROLES.get(role),
  state: (state) => STATES.get(state),
});

export function decodePart(raw: unknown): Part {
  return readPart(new Fields(raw, 'part', REPLY));
}

export function decodeMessage(raw: unknown): Message {
  return read.message(new Fields(raw, 'message', REPLY));
}

export function decodeArtifact(raw: unknown): Artifact {
  return read.artifact(new Fields(raw, 'artifact', REPLY));
}

export function decodeTask(raw: unknown): Task {
  return read.task(new Fields(raw, 'task', REPLY));
}

export function decodeState(raw: unknown): TaskState {
  const state = STATES.get(raw);
  if (!state) throw new A2AError(REPLY.reason, 'state must be a known state.');
  return state;
}

/** The model has no `final`: a reader that needs it takes it from the raw event. */
export function decodeStreamResponse(raw: unknown): StreamResponse {
  const event = new Fields(raw, 'event', REPLY);
  const kind = kindOf(event);
  if (kind === 'artifact-update') return { artifactUpdate: read.artifactUpdate(event) };
  if (kind === 'status-update') return { statusUpdate: read.statusUpdate(event) };
  if (kind === 'task') return { task: read.task(event) };
  if (kind === 'message') return { message: read.message(event) };
  return event.fail('kind', 'must be task, message, status-update or artifact-update');
}

export function decodeSendResponse(raw: unknown): SendMessageResponse {
  const result = new Fields(raw, 'result', REPLY);
  const kind = kindOf(result);
  if (kind === 'task') return { task: read.task(result) };
  if (kind === 'message') return { message: read.message(result) };
  return result.fail('kind', 'must be task or message');
}

/** An unusable request is `INVALID_PARAMS`. */
export function decodeSendRequest(raw: unknown): SendMessageRequest {
  const params = new Fields(raw, 'params', REQUEST);
  return compact({
    message: params.requiredObject('message', read.message),
    configuration: params.object('configuration', readConfiguration),
    metadata: params.json('metadata'),
  });
}

export function decodePushConfig(raw: unknown): TaskPushNotificationConfig {
  const config = new Fields(raw, 'config', REPLY);
  return compact({
    ...config.requiredObject('pushNotificationConfig', readWebhook),
    taskId: config.nonEmptyString('taskId'),
  });
}

function readConfiguration(configuration: Fields): SendMessageConfiguration {
  return compact({
    acceptedOutputModes: configuration.strings('acceptedOutputModes'),
    taskPushNotificationConfig: configuration.object('pushNotificationConfig', readWebhook),
    historyLength: configuration.integer('historyLength'),
    returnImmediately: configuration.boolean('blocking') === false ? true : undefined,
  });
}

/** Servers that treat `kind` as a default value leave it out; the other fields then tell. */
function kindOf(event: Fields): string | undefined {
  if (event.has('kind')) return event.string('kind');
  if (event.has('artifact')) return 'artifact-update';
  if (event.has('status')) return event.has('id') ? 'task' : 'status-update';
  return event.has('parts') ? 'message' : undefined;
}

function readPart(part: Fields): Part {
  const metadata = part.json('metadata');
  switch (part.string('kind') ?? part.oneOf(['text', 'file', 'data'])) {
    case 'text':
      return compact({ text: part.string('text') ?? part.fail('text', 'is required'), metadata });
    case 'file':
      return compact({ ...part.requiredObject('file', readFile), metadata });
    case 'data':
      return unwrapData(part.json('data') ?? part.fail('data', 'is required'), metadata);
    default:
      return part.fail('kind', 'must be text, file or data');
  }
}

function readFile(file: Fields): Part {
  file.oneOf(['bytes', 'uri']);
  return {
    raw: file.string('bytes'),
    url: file.string('uri'),
    filename: file.nonEmptyString('name'),
    mediaType: file.nonEmptyString('mimeType'),
  };
}

function unwrapData(data: JsonObject, metadata: JsonObject | undefined): Part {
  if (metadata?.[WRAPPED_DATA_FLAG] !== true) return compact({ data, metadata });
  const { [WRAPPED_DATA_FLAG]: _flag, ...rest } = metadata;
  return compact({
    data: 'value' in data ? data.value : data,
    metadata: Object.keys(rest).length > 0 ? rest : undefined,
  });
}
