import { ContentCipher } from '../../src/store/encryption/content-cipher.js';
import { EntryCodec } from '../../src/store/task/entry-codec.js';
import { ENCRYPTION_KEY, NEXT_ENCRYPTION_KEY } from './encryption-key.js';

const codec = new EntryCodec(
  new ContentCipher({ options: { encryptionKey: [ENCRYPTION_KEY, NEXT_ENCRYPTION_KEY] } } as any),
);

/** The column of `event` that `entryOf` takes. */
export const STORED_ENTRY = '$schema.entry_json(kind, head, body) AS body';

export const entryOf = (taskId, body): any => codec.entryOf(taskId, body);

/** A task's log with an entry for each row, decrypted if need be. */
export async function storedLog(sql, id) {
  const query = `SELECT ${STORED_ENTRY} FROM $schema.event WHERE task_id = $1 ORDER BY seq`;
  return (await sql(query, [id])).map(({ body }) => entryOf(id, body));
}
