import type { JSX } from 'preact';
import type { ApprovalView } from '../../admin/approval-replies.js';
import { changesOf, type Change } from '../forms/changes.js';
import { Payload, Value } from './payload.js';
import { Folded } from './values.js';
import { Votes } from './votes.js';

/** The votes on an approval. With a schema, each round of them comes with the data that it was for. */
export function VotesSoFar({ of }: { of: ApprovalView }): JSX.Element {
  const { votes, data, earlier = [], state } = of;
  const title = state === 'approved' ? 'What was approved' : 'What these votes are for';
  return (
    <>
      {earlier.length > 0 && (
        <Folded summary="Earlier votes, which no longer count">
          {earlier.map((round, index) => (
            <div key={index} class="stack tight round">
              <Votes of={round.votes} />
              <Differences of={of} data={round.data} />
            </div>
          ))}
        </Folded>
      )}
      {votes.length > 0 && <Votes of={votes} />}
      {data !== undefined && (
        <section class="stack tight" aria-label={title}>
          <strong>{title}</strong>
          <AgreedData of={of} data={data} />
        </section>
      )}
    </>
  );
}

interface DataProps {
  of: Pick<ApprovalView, 'payload' | 'schema'>;
  data: unknown;
}

/** Data in full, and how it differs from the request. */
export function AgreedData(props: DataProps): JSX.Element {
  return (
    <>
      <Payload value={props.data} />
      <Differences {...props} />
    </>
  );
}

function Differences({ of: { payload, schema = {} }, data }: DataProps): JSX.Element {
  const changes = changesOf(payload, data, schema);
  if (changes.length === 0) return <p class="muted">The same as was requested.</p>;
  return <Changes title="Changed from the request" of={changes} />;
}

export function Changes({ title, of }: { title: string; of: Change[] }): JSX.Element {
  return (
    <div class="changes amber" role="group" aria-label={title}>
      <strong>{title}</strong>
      <ul class="items">
        {of.map((change, index) => (
          <OneChange key={index} {...change} />
        ))}
      </ul>
    </div>
  );
}

function OneChange({ label, name, from, to }: Change): JSX.Element {
  return (
    <li class="change">
      <bdi>{label}</bdi>
      {from != null && (
        <>
          <span class="muted">{to == null ? 'removed, was' : 'from'}</span>
          <div>
            <Value name={name} value={from} />
          </div>
        </>
      )}
      {to != null && (
        <>
          <span class="muted">{from == null ? 'set to' : 'to'}</span>
          <div class="now">
            <Value name={name} value={to} />
          </div>
        </>
      )}
    </li>
  );
}
