import type { ArtifactEntry, Encoded, LogEntry } from '../../log/entries.js';
import type { Part } from '../../protocol/model.js';

// The columns that are stored beside an entry's body, since the database never looks inside that.
// They are described in `migrations/format-3/event-columns.ts`.

/** A smaller entry is as quickly read whole. */
const LARGE_CHARS = 4096;

/** The block codes whose entries hold only the module's own text, and nothing of a user's. */
const OWN_BLOCKS = new Set<string>(['SKILL_REMOVED', 'PARENT_FAILED', 'DECRYPTION_FAILED']);

/** What the chunks of one stream share: their entry with no text, which has only names and ids. */
type ChunkHead = ArtifactEntry & { isSealed?: true };

/** Streamed chunks as the database gives them. If they are sealed, `text` is one ciphertext after another. */
export interface StoredChunks {
  kind?: undefined;
  head: ChunkHead;
  text: string;
  mergedBytes?: number;
}

/** The entry as a chunk that the database can merge with its neighbours, if it is one. Its text is escaped. */
export function asChunk(entry: LogEntry): { head: ChunkHead; text: string } | undefined {
  if (entry.kind !== 'artifact' || !entry.append || entry.lastChunk) return undefined;
  const { artifactId, parts } = entry.artifact;
  const [part] = parts;
  if (parts.length > 1 || !part?.text) return undefined;
  if (Object.keys(part).length > 1 || Object.keys(entry.artifact).length > 2) return undefined;
  const head = { ...entry, artifact: { artifactId, parts: [{ text: '' }] } };
  return { head, text: JSON.stringify(part.text).slice(1, -1) };
}

export function fromChunks({ head, text, mergedBytes }: StoredChunks): ArtifactEntry {
  head.artifact.parts = [{ text }];
  if (mergedBytes) head.mergedBytes = mergedBytes;
  return head;
}

/**
 * The `head` column of an entry with a caller's message: the entry without that message, for
 * readers that do not need it.
 */
export function headOf({ entry, body }: Encoded): string | undefined {
  const { kind } = entry;
  if (kind === 'opened' && body.length > LARGE_CHARS)
    return JSON.stringify({
      kind,
      status: entry.status,
      caller: entry.caller,
      labels: entry.labels,
    });
  if (kind === 'answered' && entry.message) return JSON.stringify({ kind, status: entry.status });
  return undefined;
}

/** The `lean` column: the entry without the bytes of its files, if those are most of it. */
export function leanOf({ entry, body }: Encoded): string | undefined {
  if (body.length <= LARGE_CHARS) return undefined;
  const parts = partsOf(entry).filter(({ raw }) => raw);
  if (parts.reduce((sum, { raw = '' }) => sum + raw.length, 0) < body.length / 2) return undefined;
  const files = new Set<unknown>(parts);
  return JSON.stringify(entry, (_key, value: unknown) =>
    files.has(value) ? { ...(value as Part), raw: '' } : value,
  );
}

/** The `tag` column: the hash by which the entry is looked up. */
export function tagOf(entry: LogEntry): string | undefined {
  return entry.kind === 'answered' ? entry.dedupKey : undefined;
}

/**
 * Whether the entry may hold anything of a user's. The others are never encrypted, so a replica that
 * lacks a task's key can still block it or cancel it, and the task then needs no further key.
 */
export function hasContent(entry: LogEntry): boolean {
  switch (entry.kind) {
    case 'claimed':
    case 'interrupted':
    case 'unblocked':
    case 'undoing':
      return false;
    case 'ended':
      return Boolean(entry.status.message ?? entry.error ?? entry.unread);
    case 'blocked':
      return !OWN_BLOCKS.has(entry.code);
    default:
      return true;
  }
}

function partsOf(entry: LogEntry): Part[] {
  if (entry.kind === 'artifact') return entry.artifact.parts;
  const said = entry.kind !== 'blocked' && 'message' in entry ? entry.message : undefined;
  return (said ?? ('status' in entry ? entry.status?.message : undefined))?.parts ?? [];
}
