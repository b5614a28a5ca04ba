import type { Fields } from './fields.js';
import { compact } from './json.js';
import type {
  Artifact,
  Message,
  Part,
  Role,
  Task,
  TaskArtifactUpdateEvent,
  TaskState,
  TaskStatus,
  TaskStatusUpdateEvent,
} from './model.js';
import type { AuthenticationInfo, TaskPushNotificationConfig } from './operations.js';

/** What the two versions spell differently inside messages, tasks and events. */
export interface Dialect {
  part: (part: Fields) => Part;
  role: (value: unknown) => Role | undefined;
  state: (value: unknown) => TaskState | undefined;
}

/** Reads the objects whose fields both versions name alike. */
export class ModelReader {
  constructor(private readonly dialect: Dialect) {}

  readonly message = (message: Fields): Message =>
    compact({
      messageId: message.string('messageId') ?? '',
      role: this.dialect.role(message.get('role')) ?? message.fail('role', 'must be a known role'),
      parts: message.objects('parts', this.dialect.part) ?? [],
      contextId: message.nonEmptyString('contextId'),
      taskId: message.nonEmptyString('taskId'),
      metadata: message.json('metadata'),
      extensions: message.strings('extensions'),
      referenceTaskIds: message.strings('referenceTaskIds'),
    });

  readonly artifact = (artifact: Fields): Artifact =>
    compact({
      artifactId: artifact.string('artifactId') ?? '',
      parts: artifact.objects('parts', this.dialect.part) ?? [],
      name: artifact.nonEmptyString('name'),
      description: artifact.nonEmptyString('description'),
      metadata: artifact.json('metadata'),
      extensions: artifact.strings('extensions'),
    });

  readonly task = (task: Fields): Task =>
    compact({
      id: task.requiredString('id'),
      contextId: task.string('contextId') ?? '',
      status: task.requiredObject('status', this.status),
      artifacts: task.objects('artifacts', this.artifact),
      history: task.objects('history', this.message),
      metadata: task.json('metadata'),
    });

  readonly statusUpdate = (event: Fields): TaskStatusUpdateEvent =>
    compact({
      taskId: event.requiredString('taskId'),
      contextId: event.string('contextId') ?? '',
      status: event.requiredObject('status', this.status),
      metadata: event.json('metadata'),
    });

  readonly artifactUpdate = (event: Fields): TaskArtifactUpdateEvent =>
    compact({
      taskId: event.requiredString('taskId'),
      contextId: event.string('contextId') ?? '',
      artifact: event.requiredObject('artifact', this.artifact),
      append: event.boolean('append'),
      lastChunk: event.boolean('lastChunk'),
      metadata: event.json('metadata'),
    });

  private readonly status = (status: Fields): TaskStatus =>
    compact({
      state:
        this.dialect.state(status.get('state')) ?? status.fail('state', 'must be a known state'),
      message: status.object('message', this.message),
      timestamp: status.nonEmptyString('timestamp'),
    });
}

/** A webhook config without its task's id, which the versions keep in different places. */
export function readWebhook(config: Fields): TaskPushNotificationConfig {
  return compact({
    id: config.nonEmptyString('id'),
    url: config.requiredString('url'),
    token: config.nonEmptyString('token'),
    authentication: config.object('authentication', readAuthentication),
  });
}

function readAuthentication(info: Fields): AuthenticationInfo {
  return compact({
    scheme: info.nonEmptyString('scheme') ?? info.strings('schemes')?.[0] ?? '',
    credentials: info.nonEmptyString('credentials'),
  });
}
