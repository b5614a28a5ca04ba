import type { Fields } from './fields.js';
import { compact } from './json.js';
import type { Artifact, Message, Part, Role } from './model.js';
import type { AuthenticationInfo, TaskPushNotificationConfig } from './operations.js';

/** What the two versions spell differently inside messages and artifacts. */
interface Dialect {
  part: (part: Fields) => Part;
  role: (value: unknown) => Role | undefined;
}

/** Reads messages and artifacts, whose other fields both versions name alike. */
export class ModelReader {
  constructor(private readonly dialect: Dialect) {}

  readonly message = (message: Fields): Message =>
    compact({
      messageId: message.string('messageId') ?? '',
      role: this.dialect.role(message.get('role')) ?? message.fail('role', 'must be a known role'),
      parts: this.parts(message),
      contextId: message.nonEmptyString('contextId'),
      taskId: message.nonEmptyString('taskId'),
      metadata: message.json('metadata'),
      extensions: message.strings('extensions'),
      referenceTaskIds: message.strings('referenceTaskIds'),
    });

  readonly artifact = (artifact: Fields): Artifact =>
    compact({
      artifactId: artifact.string('artifactId') ?? String(artifact.integer('artifactId') ?? ''),
      parts: this.parts(artifact),
      name: artifact.nonEmptyString('name'),
      description: artifact.nonEmptyString('description'),
      metadata: artifact.json('metadata'),
      extensions: artifact.strings('extensions'),
    });

  protected parts(owner: Fields): Part[] {
    return owner.objects('parts', this.dialect.part) ?? [];
  }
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
