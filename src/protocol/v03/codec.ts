import { decodeCard } from '../cards/decode-card.js';
import * as decode from './decode.js';
import { encodeCard } from './encode-card.js';
import * as encode from './encode.js';

/**
 * Translates between the data model and A2A 0.3: `encodeX` writes 0.3 and `decodeX` reads it, or
 * throws an `A2AError` that names the unusable field.
 *
 * @example
 * const task = v03.decodeTask(webhookBody);
 */
export const v03 = {
  encodePart: encode.encodePart,
  decodePart: decode.decodePart,
  encodeMessage: encode.encodeMessage,
  decodeMessage: decode.decodeMessage,
  encodeArtifact: encode.encodeArtifact,
  decodeArtifact: decode.decodeArtifact,
  encodeTask: encode.encodeTask,
  decodeTask: decode.decodeTask,
  encodeState: encode.encodeState,
  decodeState: decode.decodeState,
  encodeStreamResponse: encode.encodeStreamResponse,
  decodeStreamResponse: decode.decodeStreamResponse,
  encodeSendRequest: encode.encodeSendRequest,
  decodeSendRequest: decode.decodeSendRequest,
  encodeSendResponse: encode.encodeSendResponse,
  decodeSendResponse: decode.decodeSendResponse,
  encodePushConfig: encode.encodePushConfig,
  decodePushConfig: decode.decodePushConfig,
  encodeCard,
  decodeCard,
};
