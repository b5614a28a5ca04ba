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

/** Decrypting a long streamed reply in one go would hold up every other task of the replica. */
const ENTRIES_PER_TURN = 1000;

/** Turns a log's entries into rows, and what the database gives back into entries. */
@Injectable()
export class EntryCodec {
  constructor(private readonly cipher: ContentCipher) {}

  rowOf(taskId: string, encoded: Encoded): EventRow {
    const { entry, body } = encoded;
    const [head, lean, tag] = [headOf(encoded), leanOf(encoded), tagOf(entry)];
    const { cipher } = this;
    if (!cipher.encrypts(taskId) || !hasContent(entry))
      return asChunk(entry) ?? { body, head, lean, tag };
    return {
      body: cipher.seal('entry', taskId, body),
      head: head && cipher.seal('entry', taskId, head),
      lean: lean && cipher.seal('entry', taskId, lean),
      tag: tag && cipher.hash(taskId, tag),
      keyId: cipher.keys[0]?.id,
    };
  }

  /** What `read_log` gave, as JSON values between commas. Throws a `DecryptionError`. */
  async open(taskId: string, stored: string): Promise<string> {
    if (stored[0] !== SEALED_MARK && !stored.includes(`\n${SEALED_MARK}`)) return stored;
    const entries: string[] = [];
    for (const line of stored.split(BETWEEN)) {
      if (entries.push(this.cipher.open('entry', taskId, line)) % ENTRIES_PER_TURN === 0)
        await nextTurn();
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

  /** One entry, as `entry_json` gives it. The body of any entry but an artifact is that too. */
  entryOf(taskId: string, stored: string): LogEntry {
    return asEntry(JSON.parse(this.cipher.open('entry', taskId, stored)) as Parsed);
  }
}

type Parsed = LogEntry | StoredChunks;

/** The entries in what `open` gave. */
export function parseEntries(json: string): LogEntry[] {
  return (JSON.parse(`[${json}]`) as Parsed[]).map(asEntry);
}

function asEntry(parsed: Parsed): LogEntry {
  return parsed.kind === undefined ? fromChunks(parsed) : parsed;
}
