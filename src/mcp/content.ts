import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { isJsonObject } from '../protocol/json.js';
import type { Artifact, Part } from '../protocol/model.js';
import { isThought } from '../protocol/parts.js';
import { sourcesIn } from '../protocol/sources.js';

/** A skill's output as a tool's result. The last data is the structured one, as it is for our client. */
export function outputResult(artifacts: Pick<Artifact, 'artifactId' | 'parts'>[]): CallToolResult {
  const content = artifacts.flatMap(({ artifactId, parts }) =>
    parts.flatMap((part, index) => blocksOf(part, `${artifactId}/${index}`)),
  );
  const data = artifacts
    .filter((artifact) => !sourcesIn(artifact))
    .flatMap(({ parts }) => parts)
    .findLast((part) => part.data !== undefined)?.data;
  if (data === undefined) return content.length > 0 ? { content } : textResult('Done.');
  // Clients before 2026-07-28 refuse any other structured content than an object.
  return { content, structuredContent: isJsonObject(data) ? data : { result: data } };
}

export function textResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

export function errorResult(text: string): CallToolResult {
  return { ...textResult(text), isError: true };
}

function blocksOf(part: Part, place: string): ContentBlock[] {
  const { text, data, raw, url, filename, mediaType } = part;
  if (isThought(part)) return [];
  if (data !== undefined) return [{ type: 'text', text: JSON.stringify(data) }];
  if (url !== undefined) {
    const name = filename ?? url.slice(0, 200);
    return [{ type: 'resource_link', uri: url, name, mimeType: mediaType }];
  }
  const uri = `a2a:artifacts/${encodeURI(place.toWellFormed())}/${encodeURIComponent((filename ?? 'file').toWellFormed())}`;
  if (raw === undefined) {
    if (!filename) return text ? [{ type: 'text', text }] : [];
    return [{ type: 'resource', resource: { uri, mimeType: mediaType, text: text ?? '' } }];
  }
  const bytes = Buffer.from(raw, 'base64').toString('base64');
  const mimeType = mediaType?.trim().toLowerCase() ?? 'application/octet-stream';
  const [type] = mimeType.split('/');
  if (type === 'image' || type === 'audio') return [{ type, data: bytes, mimeType }];
  return [{ type: 'resource', resource: { uri, mimeType, blob: bytes } }];
}
