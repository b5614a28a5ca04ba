import type { FileUIPart, UIMessage } from 'ai';
import { extensionMetadata, noteOf } from '../../protocol/chat-note.js';
import { A2A_EXTENSIONS } from '../../protocol/extensions.js';
import { isJsonObject } from '../../protocol/json.js';
import type { Message, Part } from '../../protocol/model.js';

type UIPart = UIMessage['parts'][number];

const BASE64_URL = /^data:[^,]*;base64,/i;

/** A user's text, files and data, as an A2A message's parts. */
export function toA2AParts({ parts }: UIMessage): Part[] {
  return parts.flatMap((part): Part[] => {
    if (part.type === 'text') return [{ text: part.text }];
    if ('data' in part) {
      const { data, type, id } = part;
      return [{ data, metadata: extensionMetadata({ type, id }) }];
    }
    if (part.type !== 'file') return [];
    const { url, filename } = part;
    const content = BASE64_URL.test(url) ? { raw: url.replace(BASE64_URL, '') } : { url };
    // A browser gives an empty type for a file that it does not recognise.
    return [{ ...content, mediaType: part.mediaType || undefined, filename }];
  });
}

/** A user's message as it was on the page that sent it. */
export function toUIMessage(message: Message): UIMessage {
  const { id = message.messageId, metadata } = noteOf(message) ?? {};
  return { id, role: 'user', parts: message.parts.map(toUIPart), metadata };
}

export function toUIFile(part: Part): FileUIPart {
  const { raw, url, filename, mediaType = 'application/octet-stream' } = part;
  return { type: 'file', mediaType, filename, url: url ?? `data:${mediaType};base64,${raw}` };
}

function toUIPart(part: Part): UIPart {
  const { text, data, metadata } = part;
  if (text !== undefined) return { type: 'text', text };
  if (data === undefined) return toUIFile(part);
  const kept = metadata?.[A2A_EXTENSIONS.transcript];
  const { type, id } = isJsonObject(kept) ? kept : {};
  const isData = typeof type === 'string' && type.startsWith('data-');
  return { type: isData ? type : 'data-input', id, data } as UIPart;
}
