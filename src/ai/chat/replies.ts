import { readUIMessageStream, type UIMessage, type UIMessageChunk } from 'ai';

/** The `metadata` of each of the agent's messages in a chat. */
export interface A2AChatMetadata {
  a2a: {
    /**
     * `unfinished` while the reply is being written, and for good if it was stopped or canceled.
     * `waiting` while its question is open.
     */
    state: 'unfinished' | 'waiting' | 'complete' | 'failed';
    /** Why it has `failed`. */
    error?: string;
  };
}

/** Takes the chunks of one reply. */
export type Sink = (chunk: UIMessageChunk) => void;

/** Each message of the user's is followed by one reply, whose id is known before the agent answers. */
export function replyIdOf(messageId: string): string {
  return `${messageId}:reply`;
}

export function stateChunk(state: A2AChatMetadata['a2a']['state'], error?: string): UIMessageChunk {
  const messageMetadata: A2AChatMetadata = { a2a: error ? { state, error } : { state } };
  return { type: 'message-metadata', messageMetadata };
}

export function hasFailed({ metadata }: UIMessage): boolean {
  return (metadata as Partial<A2AChatMetadata> | undefined)?.a2a?.state === 'failed';
}

export function emptyReply(id: string): UIMessage {
  const metadata: A2AChatMetadata = { a2a: { state: 'unfinished' } };
  return { id, role: 'assistant', parts: [], metadata };
}

/** What a reply is after these chunks. The SDK's own code reads them, as it does for an open page. */
export async function withChunks(reply: UIMessage, chunks: UIMessageChunk[]): Promise<UIMessage> {
  const stream = new ReadableStream<UIMessageChunk>({
    start(controller) {
      for (const chunk of joinDeltas(chunks)) if (chunk.type !== 'error') controller.enqueue(chunk);
      controller.close();
    },
  });
  // A page's message may be a proxy, which the SDK cannot clone.
  let message = JSON.parse(JSON.stringify(reply)) as UIMessage;
  for await (message of readUIMessageStream({ message, stream, terminateOnError: true }));
  for (const chunk of chunks) {
    if (chunk.type !== 'tool-approval-response') continue;
    // Version 6 has no such chunk.
    const { approvalId, approved, reason } = chunk;
    for (const part of message.parts) {
      if (!('approval' in part) || part.approval?.id !== approvalId) continue;
      Object.assign(part.approval, { approved }, reason && { reason });
    }
  }
  return message;
}

/** The SDK copies the whole message after each chunk that it reads. */
function joinDeltas(chunks: UIMessageChunk[]): UIMessageChunk[] {
  const joined: UIMessageChunk[] = [];
  for (const chunk of chunks) {
    const last = joined.at(-1);
    if (chunk.type === 'text-delta' && last?.type === 'text-delta' && last.id === chunk.id) {
      joined[joined.length - 1] = { ...last, delta: last.delta + chunk.delta };
    } else joined.push(chunk);
  }
  return joined;
}
