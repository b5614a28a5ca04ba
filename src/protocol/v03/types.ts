import type { AgentCardSignature, AgentExtension, AgentInterface, AgentProvider } from '../card.js';
import type { JsonObject } from '../model.js';

/** Where a task stands, in 0.3. */
export type V03TaskState =
  | 'unknown'
  | 'submitted'
  | 'working'
  | 'completed'
  | 'failed'
  | 'canceled'
  | 'input-required'
  | 'rejected'
  | 'auth-required';

/** A 0.3 file: its bytes in base64, or where it can be fetched. */
export type V03File = ({ bytes: string } | { uri: string }) & { name?: string; mimeType?: string };

/** A piece of content, in 0.3. */
export type V03Part =
  | { kind: 'text'; text: string; metadata?: JsonObject }
  | { kind: 'file'; file: V03File; metadata?: JsonObject }
  | { kind: 'data'; data: JsonObject; metadata?: JsonObject };

/** One turn between a caller and an agent, in 0.3. */
export interface V03Message {
  kind: 'message';
  messageId: string;
  role: 'user' | 'agent';
  parts: V03Part[];
  contextId?: string;
  taskId?: string;
  metadata?: JsonObject;
  extensions?: string[];
  referenceTaskIds?: string[];
}

/** An output of a task, in 0.3. */
export interface V03Artifact {
  artifactId: string;
  parts: V03Part[];
  name?: string;
  description?: string;
  metadata?: JsonObject;
  extensions?: string[];
}

/** A task's state, with what the agent last said about it, in 0.3. */
export interface V03TaskStatus {
  state: V03TaskState;
  message?: V03Message;
  timestamp?: string;
}

/** A unit of work, in 0.3. */
export interface V03Task {
  kind: 'task';
  id: string;
  contextId: string;
  status: V03TaskStatus;
  artifacts?: V03Artifact[];
  history?: V03Message[];
  metadata?: JsonObject;
}

/** A task's status changed, in 0.3. */
export interface V03TaskStatusUpdateEvent {
  kind: 'status-update';
  taskId: string;
  contextId: string;
  status: V03TaskStatus;
  /** The stream closes after this event. */
  final: boolean;
  metadata?: JsonObject;
}

/** An artifact was made, replaced or grew, in 0.3. */
export interface V03TaskArtifactUpdateEvent {
  kind: 'artifact-update';
  taskId: string;
  contextId: string;
  artifact: V03Artifact;
  append?: boolean;
  lastChunk?: boolean;
  metadata?: JsonObject;
}

/** The result of `message/send`. */
export type V03SendResult = V03Task | V03Message;

/** One event of a 0.3 stream. */
export type V03StreamEvent = V03SendResult | V03TaskStatusUpdateEvent | V03TaskArtifactUpdateEvent;

/** A webhook, in 0.3. */
export interface V03PushNotificationConfig {
  id?: string;
  url: string;
  token?: string;
  authentication?: { schemes: string[]; credentials?: string };
}

/** A webhook and its task, in 0.3. */
export interface V03TaskPushNotificationConfig {
  taskId: string;
  pushNotificationConfig: V03PushNotificationConfig;
}

/** The params of `message/send` and `message/stream`. */
export interface V03SendParams {
  message: V03Message;
  configuration?: {
    acceptedOutputModes?: string[];
    /** Taken as true when missing. */
    blocking?: boolean;
    historyLength?: number;
    pushNotificationConfig?: V03PushNotificationConfig;
  };
  metadata?: JsonObject;
}

/** A way to authenticate, in 0.3. */
export type V03SecurityScheme = { description?: string } & (
  | { type: 'apiKey'; in: string; name: string }
  | { type: 'http'; scheme: string; bearerFormat?: string }
  | { type: 'oauth2'; flows: JsonObject; oauth2MetadataUrl?: string }
  | { type: 'openIdConnect'; openIdConnectUrl: string }
  | { type: 'mutualTLS' }
);

/** Something that an agent can do, in 0.3. */
export interface V03AgentSkill {
  id: string;
  name: string;
  description: string;
  tags: string[];
  examples?: string[];
  inputModes?: string[];
  outputModes?: string[];
  security?: Record<string, string[]>[];
}

/** An agent's description of itself, in 0.3. */
export interface V03AgentCard {
  protocolVersion: string;
  name: string;
  description: string;
  version: string;
  url: string;
  preferredTransport?: string;
  additionalInterfaces?: { url: string; transport: string }[];
  /** Not a 0.3 field: it lets a client of both versions find 1.0 from this card. */
  supportedInterfaces?: AgentInterface[];
  capabilities: {
    streaming?: boolean;
    pushNotifications?: boolean;
    stateTransitionHistory?: boolean;
    extensions?: AgentExtension[];
  };
  defaultInputModes: string[];
  defaultOutputModes: string[];
  skills: V03AgentSkill[];
  provider?: AgentProvider;
  documentationUrl?: string;
  iconUrl?: string;
  securitySchemes?: Record<string, V03SecurityScheme>;
  security?: Record<string, string[]>[];
  supportsAuthenticatedExtendedCard?: boolean;
  signatures?: AgentCardSignature[];
}
