import { PLANNED_ONCE } from './fragments.js';

// What Postgres must know of an event is in its columns. It never looks inside `body`, which may be
// encrypted, and which its JSON functions would refuse for a \u0000 or a lone surrogate.
//
//   head  Of an `artifact`: the entry is a streamed chunk. `head` is that entry with no text, and
//         `body` is its text alone, escaped as in JSON and perhaps encrypted.
//         Of any other kind: the entry without its message, for a reader that will not show that.
//   lean  The entry without the bytes of its files, if those are most of it.
//   tag   What the entry is looked up by.
//
// Events of formats 1 and 2 have none of these, and are always read whole.

export const eventColumns = (s: string): string[] => [
  `ALTER TABLE ${s}.event ADD head text, ADD lean text, ADD tag uuid`,
  `DROP FUNCTION ${s}.read_log, ${s}.first_shown`,
  entryJson(s),
  firstShown(s),
  readLog(s),
  `CREATE INDEX event_shown ON ${s}.event (task_id, (${SHOWN_SEQ})) WHERE ${IS_SHOWN}`,
  readShown(s),
];

/** A shorter stretch of a log has too few chunks to be worth a sort. */
const FEW_EVENTS = 8;

const IS_CHUNK = `kind = 'artifact' AND head IS NOT NULL`;

/** The index `event_shown` has only the events after this one, so a short task pays nothing for it. */
export const UNINDEXED_EVENTS = 256;

/**
 * What a reply may need of a loop's finished rounds. A chunk's `head` names its loop, and the chunks
 * that have none lie in no such round, so a plain stream pays nothing for the index either.
 */
const IS_SHOWN = `seq > ${UNINDEXED_EVENTS} AND kind NOT IN ('step', 'looped')
  AND (kind <> 'artifact' OR head IS NULL OR head LIKE '%"loop":%')`;

/**
 * An order that only the index `event_shown` has. Asking for it makes even a plan that was made on
 * an empty table use that index.
 */
const SHOWN_SEQ = 'seq + 0';

/** Neither JSON nor ciphertext has a line break, so a reader can find each entry that it must decrypt. */
export const BETWEEN = `',' || chr(10)`;

/** An event as one value. A chunk is `{ head, text }`, which the reader puts together. */
const entryJson = (s: string): string => `CREATE FUNCTION ${s}.entry_json(
  kind text, head text, body text
) RETURNS text LANGUAGE sql IMMUTABLE AS $$
  SELECT CASE WHEN ${IS_CHUNK} THEN '{"head":' || head || ',"text":"' || body || '"}' ELSE body END
$$`;

/**
 * The number of the earliest event whose message may be among a task's last `history`. An answer
 * with credentials has no message, and so no `head`.
 */
const firstShown = (s: string): string => `CREATE FUNCTION ${s}.first_shown(
  of_task uuid, upto integer, history integer
) RETURNS integer STABLE ${PLANNED_ONCE} AS $$
BEGIN
  IF history = 0 THEN RETURN upto + 1; END IF;
  RETURN coalesce((SELECT seq FROM ${s}.event WHERE task_id = of_task AND seq <= upto
    AND (kind = 'suspended' OR kind <> 'artifact' AND head IS NOT NULL)
    ORDER BY seq DESC OFFSET history - 1 LIMIT 1), 0);
END $$`;

/**
 * The entries in (`after`, `upto`] that are of no `hidden` kind, a line for each. Those before
 * `shown_from` lack their messages, and `without_files` leaves out the bytes of large files.
 *
 * The chunks of an artifact come as one, in the place of the last, with the bytes that this saved as
 * `mergedBytes`. They merge across steps, progress and other artifacts' chunks, whose order among
 * them means nothing, and across no other entry.
 */
const readLog = (s: string): string => logReader(s, 'read_log', 'seq', 'true');

/** As `read_log`, within finished rounds, and with no cost for the steps and states that it passes over. */
const readShown = (s: string): string => logReader(s, 'read_shown', SHOWN_SEQ, IS_SHOWN);

const logReader = (s: string, name: string, order: string, condition: string): string => {
  const events = `${s}.event WHERE task_id = of_task AND ${order} > after AND ${order} <= upto
    AND kind <> ALL(hidden) AND ${condition}`;
  const entry = `CASE WHEN seq < shown_from AND kind <> 'artifact' AND head IS NOT NULL THEN head
      WHEN without_files AND lean IS NOT NULL THEN lean ELSE ${s}.entry_json(kind, head, body) END`;
  return `CREATE FUNCTION ${s}.${name}(
  of_task uuid, after integer, upto integer, hidden text[], shown_from integer, without_files boolean
) RETURNS text STABLE ${PLANNED_ONCE} AS $$
BEGIN
  IF upto - after <= ${FEW_EVENTS} THEN
    RETURN (SELECT coalesce(string_agg(${entry}, ${BETWEEN} ORDER BY seq), '') FROM ${events});
  END IF;
  RETURN (WITH placed AS (
    SELECT seq, kind, head, lean, body,
      max(seq) FILTER (WHERE NOT (${IS_CHUNK}) AND kind NOT IN ('step', 'progress', 'used'))
        OVER (ORDER BY ${order} ROWS UNBOUNDED PRECEDING) AS stretch
    FROM ${events}
  )
  SELECT coalesce(string_agg(entry, ${BETWEEN} ORDER BY seq), '') FROM (
    SELECT seq, ${entry} COLLATE "C" AS entry FROM placed WHERE NOT (${IS_CHUNK})
    UNION ALL
    SELECT max(seq), '{"head":' || head COLLATE "C" || ',"text":"' || string_agg(body, '' ORDER BY seq)
      || '","mergedBytes":' || (count(*) - 1) * octet_length(head COLLATE "C") || '}'
    FROM placed WHERE ${IS_CHUNK} GROUP BY stretch, head COLLATE "C"
  ) entries);
END $$`;
};
