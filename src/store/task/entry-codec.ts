import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Encoded, LogEntry, PostedMessage } from '../../log/entries.js';
import { ContentCipher } from '../encryption/content-cipher.js';
import { SEALED_MARK } from '../encryption/data-key.js';
import {
  asChunk,
  fromChunks,
  hasContent,
  headOf,
  leanOf,
  tagOf,
  type StoredChunks,
} from './entry-columns.js';

/** An entry as a row of `event` holds it. */
export interface EventRow {
  body: string;
  head?: string;
  lean?: string;
  tag?: string;
  /** The id of the key that it is encrypted with. */
  keyId?: string;
}

/** What `read_log` puts between two entries. */
const BETWEEN = ',\n';

/** How `read_log` and `entry_json` begin a line of chunks. */
const CHUNKS_START = '{"head":';

/**
 * Whether the text of a log may hold ciphertext. Users' text may match too, which only costs time.
 */
const mayBeSealed = (stored: string): boolean =>
  stored.startsWith(SEALED_MARK) ||
  stored.includes(`\n${SEALED_MARK}`) ||
  stored.includes(`"text":"${SEALED_MARK}`);

/** Decrypting a long streamed reply in one go would hold up every other task of the replica. */
const VALUES_PER_TURN = 1000;

/** Turns a log's entries into rows, and what the database gives back into entries. */
@Injectable()
export class EntryCodec {
  constructor(private readonly cipher: ContentCipher) {}

  rowOf(taskId: string, encoded: Encoded): EventRow {
    const { cipher } = this;
    const { entry, body } = encoded;
    const isSealed = cipher.encrypts(taskId) && hasContent(entry);
    const keyId = isSealed ? cipher.keys[0]?.id : undefined;
    const chunk = asChunk(entry);
    if (chunk) {
      if (isSealed) chunk.head.isSealed = true;
      const text = isSealed ? cipher.seal('chunk', taskId, chunk.text) : chunk.text;
      return { body: text, head: JSON.stringify(chunk.head), keyId };
    }
    const [head, lean, tag] = [headOf(encoded), leanOf(encoded), tagOf(entry)];
    if (!isSealed) return { body, head, lean, tag };
    return {
      body: cipher.seal('entry', taskId, body),
      head: head && cipher.seal('entry', taskId, head),
      lean: lean && cipher.seal('entry', taskId, lean),
      tag: tag && cipher.hash(taskId, tag),
      keyId,
    };
  }

  /** What `read_log` gave, as JSON values between commas. Throws a `DecryptionError`. */
  async open(taskId: string, stored: string): Promise<string> {
    if (!mayBeSealed(stored)) return stored;
    let count = 0;
    const isTurnOver = (): boolean => ++count % VALUES_PER_TURN === 0;
    const entries: string[] = [];
    for (const line of stored.split(BETWEEN)) {
      const chunks = line.startsWith(CHUNKS_START) ? (JSON.parse(line) as StoredChunks) : undefined;
      if (!chunks?.head.isSealed) {
        entries.push(this.cipher.open('entry', taskId, line));
        if (isTurnOver()) await nextTurn();
        continue;
      }
      const texts: string[] = [];
      for (const sealed of chunks.text.slice(1).split(SEALED_MARK)) {
        texts.push(this.openChunk(taskId, SEALED_MARK + sealed));
        if (isTurnOver()) await nextTurn();
      }
      entries.push(JSON.stringify(opened(chunks, texts)));
    }
    return entries.join();
  }

  /** The entries in what `read_log` gave. */
  async logOf(taskId: string, stored: string): Promise<LogEntry[]> {
    return parseEntries(await this.open(taskId, stored));
  }

  /** The caller's messages in a task's inbox, from their stored bodies. */
  unreadOf(taskId: string, bodies: string[] | null): PostedMessage[] | undefined {
    return bodies?.map(
      (body) => JSON.parse(this.cipher.open('post', taskId, body)) as PostedMessage,
    );
  }

  /**
   * Reads one entry as `entry_json` gives it. For any entry but an artifact, that is just the row's
   * `body`.
   */
  entryOf(taskId: string, stored: string): LogEntry {
    const parsed = JSON.parse(this.cipher.open('entry', taskId, stored)) as Parsed;
    if (parsed.kind !== undefined || !parsed.head.isSealed) return asEntry(parsed);
    return asEntry(opened(parsed, [this.openChunk(taskId, parsed.text)]));
  }

  private openChunk(taskId: string, sealed: string): string {
    return JSON.parse(`"${this.cipher.open('chunk', taskId, sealed)}"`) as string;
  }
}

type Parsed = LogEntry | StoredChunks;

/** The entries in what `open` gave. */
export function parseEntries(json: string): LogEntry[] {
  return (JSON.parse(`[${json}]`) as Parsed[]).map(asEntry);
}

/** Encrypted chunks in the form that they would have had unencrypted. */
function opened(
  { head: { isSealed: _isSealed, ...head } }: StoredChunks,
  texts: string[],
): StoredChunks {
  const mergedBytes = (texts.length - 1) * Buffer.byteLength(JSON.stringify(head));
  return { head, text: texts.join(''), mergedBytes };
}

function asEntry(parsed: Parsed): LogEntry {
  return parsed.kind === undefined ? fromChunks(parsed) : parsed;
}
