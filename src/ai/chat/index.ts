export { A2AChatTransport, type A2AChatTransportOptions } from './chat-transport.js';
export { hasUnsentAnswer } from './questions.js';
export type { A2AChatMetadata } from './replies.js';
