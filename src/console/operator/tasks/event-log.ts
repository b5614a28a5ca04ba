import type { EventView, Page } from '../../../admin/replies.js';
import type { Part } from '../../../protocol/model.js';
import type { Api } from '../../shared/api.js';

/** A long log is shown as it comes in, and not only once it is all there. */
const PAGES_AT_ONCE = 10;

/** A task's events so far. The chunks of a streamed artifact make one event. */
export interface EventLog {
  events: EventView[];
  /** The `seq` of the latest event that was read. */
  cursor: number;
}

/** The log with the events that have come since. */
export async function readLog(api: Api, taskId: string, known?: EventLog): Promise<EventLog> {
  const events = [...(known?.events ?? [])];
  let cursor = known?.cursor ?? 0;
  for (let count = 0; count < PAGES_AT_ONCE; count++) {
    const page = await api.get<Page<EventView>>(`/tasks/${taskId}/events`, { cursor: `${cursor}` });
    for (const event of page.items) add(events, event);
    cursor = page.items.at(-1)?.seq ?? cursor;
    if (!page.nextCursor) break;
  }
  // The same object, so that a long log is not drawn again when nothing has come.
  return known?.cursor === cursor ? known : { events, cursor };
}

function add(events: EventView[], event: EventView): void {
  const { artifact: chunk, append } = event;
  const index =
    chunk && append
      ? events.findLastIndex(({ artifact }) => artifact?.artifactId === chunk.artifactId)
      : -1;
  const earlier = events[index];
  if (!chunk || !earlier?.artifact) return void events.push(event);
  const parts = chunk.parts.reduce(withPart, earlier.artifact.parts);
  events[index] = { ...earlier, artifact: { ...earlier.artifact, parts } };
}

function withPart(parts: Part[], part: Part): Part[] {
  const last = parts.at(-1)?.text;
  if (last === undefined || part.text === undefined) return [...parts, part];
  return parts.with(-1, { text: last + part.text });
}
