import type { JsonObject, Role, TaskState } from '../model.js';
import { TASK_STATES } from '../task-state.js';
import * as is from './rules.js';

const ROLES = ['ROLE_UNSPECIFIED', 'ROLE_USER', 'ROLE_AGENT'];

class PartDto {
  @is.text.optional text?: string;
  @is.base64.optional raw?: string;
  @is.url.optional url?: string;
  @is.anyJson data?: unknown;
  @is.label.optional filename?: string;
  @is.label.optional mediaType?: string;
  @is.object.optional metadata?: JsonObject;
}

/** What a message has in both versions. */
export class MessageFieldsDto {
  @is.id.required messageId!: string;
  @is.id.optional contextId?: string;
  @is.id.optional taskId?: string;
  @is.object.optional metadata?: JsonObject;
  @is.texts.optional extensions?: string[];
  @is.texts.optional referenceTaskIds?: string[];
}

class MessageDto extends MessageFieldsDto {
  @(is.oneOf(ROLES.slice(1), ROLES).required) role!: Role;
  @(is.parts(PartDto).required) parts!: PartDto[];
}

class AuthenticationDto {
  @is.scheme.optional scheme?: string;
  @is.schemes.optional schemes?: string[];
  @is.headerValue.optional credentials?: string;
}

export class PushConfigDto {
  @is.id.optional id?: string;
  @is.url.required url!: string;
  @is.headerValue.optional token?: string;
  @(is.nested(AuthenticationDto).optional) authentication?: AuthenticationDto;
}

class ConfigurationDto {
  @is.texts.optional acceptedOutputModes?: string[];
  @(is.nested(PushConfigDto).optional) taskPushNotificationConfig?: PushConfigDto;
  @(is.protoInteger(0).optional) historyLength?: number;
  @is.flag.optional returnImmediately?: boolean;
}

export class SendMessageDto {
  @(is.nested(MessageDto).required) message!: MessageDto;
  @(is.nested(ConfigurationDto).optional) configuration?: ConfigurationDto;
  @is.object.optional metadata?: JsonObject;
}

export class TaskIdDto {
  @is.id.required id!: string;
}

export class CancelTaskDto extends TaskIdDto {
  @is.object.optional metadata?: JsonObject;
}

export class GetTaskDto extends TaskIdDto {
  @(is.protoInteger(0).optional) historyLength?: number;
}

export class ListFieldsDto {
  @is.id.optional contextId?: string;
  @(is.protoInteger(1, 100).optional) pageSize?: number;
  @is.label.optional pageToken?: string;
  @(is.protoInteger(0).optional) historyLength?: number;
  @is.timestamp.optional statusTimestampAfter?: string;
  @is.flag.optional includeArtifacts?: boolean;
}

export class ListTasksDto extends ListFieldsDto {
  @(is.oneOf(TASK_STATES, TASK_STATES).optional) status?: TaskState;
}

export class CreatePushConfigDto extends PushConfigDto {
  @is.id.required taskId!: string;
}

export class PushConfigRefDto extends TaskIdDto {
  @is.id.required taskId!: string;
}

export class ListPushConfigsDto {
  @is.id.required taskId!: string;
  @(is.protoInteger(0).optional) pageSize?: number;
  @is.label.optional pageToken?: string;
}
