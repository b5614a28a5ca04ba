import type { Content, StreamPart, Usage } from './types.js';

type Fields = { type: string; timestamp?: unknown; data?: unknown };

/** The types of part that are not stored, since the whole reply has all that they say. */
const PASSING = new Set(['raw', 'ping', 'tool-input-start', 'tool-input-delta', 'tool-input-end']);

/** Adds a streamed part to those that will be stored, joining deltas so that they take less room. */
export function collect(parts: StreamPart[], part: StreamPart): void {
  if (PASSING.has(part.type)) return;
  const last = parts.at(-1);
  const isDelta = part.type === 'text-delta' || part.type === 'reasoning-delta';
  if (isDelta && last?.type === part.type && last.id === part.id) {
    const providerMetadata = part.providerMetadata ?? last.providerMetadata;
    parts[parts.length - 1] = { ...part, delta: last.delta + part.delta, providerMetadata };
  } else {
    parts.push(part);
  }
}

/** A reply's parts as JSON can hold them. Tool calls that share an id get one each. */
export function toStored<Part extends StreamPart | Content>(parts: Part[]): Part[] {
  const ids = new Set<string>();
  return parts.map((part, index) => {
    if (isFile(part)) return { ...part, data: withBase64((part as Fields).data) };
    if (!isToolCall(part)) return part;
    let { toolCallId } = part as { toolCallId: string };
    while (ids.has(toolCallId)) toolCallId += `_${index}`;
    ids.add(toolCallId);
    return { ...part, toolCallId };
  });
}

/** Gives back the dates and URLs that JSON made strings of. */
export function fromStored<Part extends StreamPart | Content>(parts: Part[]): Part[] {
  return parts.map((part) => {
    const { type, timestamp, data } = part as Fields;
    if (type === 'response-metadata') return { ...part, timestamp: toDate(timestamp) };
    const { url } = Object(data) as { url?: string };
    return isFile(part) && url ? { ...part, data: { type: 'url', url: new URL(url) } } : part;
  });
}

export function toDate(stored: unknown): Date | undefined {
  return typeof stored === 'string' ? new Date(stored) : undefined;
}

/** Whether it calls a tool that runs here, and not at the provider. */
export function isToolCall(part: StreamPart | Content): boolean {
  return part.type === 'tool-call' && !part.providerExecuted;
}

export function noUsage(): Usage {
  return {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
}

function isFile({ type }: Fields): boolean {
  return type === 'file' || type === 'reasoning-file';
}

/** Version 6 gives a file's bytes as they are, and version 7 as `{ data }`. */
function withBase64(data: unknown): unknown {
  if (ArrayBuffer.isView(data)) return Buffer.from(data as Uint8Array).toString('base64');
  const inner = (Object(data) as Fields).data;
  return inner === undefined ? data : { ...(data as object), data: withBase64(inner) };
}
