export type * from '../protocol/card.js';
export {
  A2AError,
  CardSignatureError,
  type A2AErrorReason,
  type A2AErrorOptions,
  type CardSignatureErrorCode,
  type VerificationKey,
  type VerifySignatureOptions,
} from '../protocol/index.js';
export type * from '../protocol/model.js';
export type * from '../protocol/operations.js';
export { receiptsOf, type MessageReceipt } from '../protocol/receipts.js';
export { A2AClient, type GetAgentCardOptions } from './a2a-client.js';
export {
  A2AClientError,
  type A2AClientErrorCode,
  type A2AClientErrorOptions,
} from './client-error.js';
export type * from './options.js';
export { RemoteAgent, type RemoteToolOptions } from './remote/remote-agent.js';
export type { RemoteTool, RemoteToolInput, RemoteToolOutput } from './remote/remote-tool.js';
export type * from './remote/types.js';
export { readNotification, type NotificationRequest } from './webhook.js';
