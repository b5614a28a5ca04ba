import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { EventView } from '../../../admin/replies.js';
import type { Part } from '../../../protocol/model.js';
import { useKept } from '../../shared/kept.js';
import { Payload } from '../../shared/payload.js';
import { plainProblems, plainRefusal } from '../../shared/plain-errors.js';
import { ExactTime } from '../../shared/time.js';
import { Folded, Json } from '../../shared/values.js';
import { countOf, sentenceOf } from '../../shared/words.js';
import { DecidedData } from '../approvals/decided-data.js';
import { ErrorText, StackTrace } from '../parts/error-text.js';
import { Labels } from '../parts/labels.js';
import { isBookkeeping } from '../parts/names.js';
import { Parts } from '../parts/parts.js';
import { Receipt } from '../parts/receipts.js';
import { TaskLink } from '../parts/states.js';
import { decisionTitle, hasOwnTitle, titleOf } from './event-titles.js';

/** Every event's entry shows these in its own way. */
const COMMON_FIELDS = 'seq at kind state name by message artifact append error value'.split(' ');

const PAGE_SIZE = 200;

/** A task's events. Of a long log it shows the first, and the latest. */
export function Timeline({ id, events }: { id: string; events: EventView[] }): JSX.Element {
  const [size, setSize] = useKept(`timeline ${id}`, PAGE_SIZE);
  return useMemo(() => {
    const decided = decidedApprovals(events);
    const entryOf = (event: EventView): JSX.Element => (
      <Entry key={event.seq} event={event} approvalId={decided.get(event)} />
    );
    const [first, ...later] = withoutLooks(events).filter((event) => !isBookkeeping(event));
    const hidden = later.length - size;
    return (
      <ol class="timeline" aria-label="Timeline">
        {first && entryOf(first)}
        {hidden > 0 && (
          <li class="row grey">
            <span class="muted">{countOf(hidden, 'earlier event')}</span>
            <button type="button" class="small" onClick={() => setSize(size * 2)}>
              Show earlier
            </button>
          </li>
        )}
        {later.slice(-size).map(entryOf)}
      </ol>
    );
  }, [events, size]);
}

/** A `takeMessages` never waits, so it is shown only for the messages that it read. */
function withoutLooks(events: EventView[]): EventView[] {
  const looks = new Set(events.flatMap(({ wait }) => (wait?.kind === 'messages' ? wait.name : [])));
  return events.filter(({ name = '', messages }) => messages ?? !looks.has(name));
}

/** The events that end an approval's wait with a decision, each with that approval's id. */
function decidedApprovals(events: EventView[]): Map<EventView, string> {
  const open = new Map<string, string | undefined>();
  const decided = new Map<EventView, string>();
  for (const event of events) {
    const { kind, name = '', value, wait } = event;
    if (wait) open.set(wait.name, wait.approvalId);
    const id = kind === 'resolved' && value !== undefined && open.get(name);
    if (id) decided.set(event, id);
  }
  return decided;
}

/** `approvalId` is given if the event is that approval's decision. */
function Entry({ event, approvalId }: { event: EventView; approvalId?: string }): JSX.Element {
  const { kind, at, error, value, labels, wait } = event;
  const isDecision = approvalId !== undefined;
  const { data } = Object(value) as { data?: unknown };
  const [title, tone] = isDecision ? decisionTitle(event) : titleOf(event);
  const parts = partsOf(event);
  // A question's data part is its payload and schema.
  const details =
    kind === 'suspended' || kind === 'paused' ? parts.filter(({ text }) => text === undefined) : [];
  const others = Object.entries(event).filter(([name]) => !COMMON_FIELDS.includes(name));
  return (
    <li class={`stack ${tone}`}>
      <div class="row">
        <strong>{title}</strong>
        <span class="end muted">
          <ExactTime at={at} />
        </span>
      </div>
      <Parts of={parts.filter((part) => !details.includes(part))} />
      {details.length > 0 && (
        <Folded summary="Details">
          <Parts of={details} />
        </Folded>
      )}
      {!hasOwnTitle(event) && <Payload value={Object.fromEntries(others)} />}
      {isDecision && data !== undefined && <DecidedData id={approvalId} data={data} />}
      {event.messages?.map((receipt, index) => (
        <Receipt key={index} of={receipt} />
      ))}
      <Reason of={event} />
      {labels && <Labels of={labels} />}
      {wait?.until && (
        <p class="muted">
          Until <ExactTime at={wait.until} />
        </p>
      )}
      {wait?.kind === 'child' && wait.taskId && (
        <p>
          <TaskLink id={wait.taskId} />
        </p>
      )}
      {value !== undefined && !isDecision && kind !== 'raced' && kind !== 'patched' && (
        <Folded summary="Result">
          <Json value={value} />
        </Folded>
      )}
      {error && <ErrorText of={error} />}
      {error && <StackTrace of={error} />}
    </li>
  );
}

/** The status that goes with an error, a block or a refusal only tells the caller of that. */
function partsOf({ kind, error, refusal, artifact, message, messages }: EventView): Part[] {
  if (error || refusal || kind === 'blocked' || kind === 'unused') return [];
  const parts = (artifact ?? message)?.parts ?? [];
  // The last part of such an end says in words what its receipts show.
  return kind === 'ended' && messages ? parts.slice(0, -1) : parts;
}

function Reason({ of: { kind, reason, refused, refusal } }: { of: EventView }): JSX.Element | null {
  if (refusal) return <p>{plainProblems(refusal.reason)}</p>;
  if (!reason) return null;
  if (kind === 'passed' || refused) return <p>{plainProblems(reason)}</p>;
  if (kind !== 'blocked') return <p class="prose">{sentenceOf(plainRefusal(reason))}</p>;
  return (
    <Folded summary="Details for developers">
      <p class="prose">{reason}</p>
    </Folded>
  );
}
