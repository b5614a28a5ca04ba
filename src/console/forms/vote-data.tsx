import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ApprovalView, VoteBody } from '../../admin/approval-replies.js';
import { Changes } from '../shared/approval-data.js';
import { isolated } from '../shared/direction.js';
import { useKept } from '../shared/kept.js';
import { Notice } from '../shared/notices.js';
import { changesOf } from './changes.js';
import { FieldError, type Reader } from './control.js';
import { Field } from './field.js';

/** The part of a vote's form that an approval's schema makes. */
export interface VoteData {
  /** It is null for an approval with no schema. */
  fields: JSX.Element | null;
  /** Another voter has changed the data under this person's eyes, and they have yet to say that they saw it. */
  isUnseen: boolean;
  /** What a yes adds to its vote. It is undefined, and the form says why, if a field cannot be sent. */
  read(): Pick<VoteBody, 'data'> | undefined;
}

const REQUEST = 'request';

/** A form that is filled with the data that others have agreed to, or else from the payload. */
export function useVoteData(approval: ApprovalView, draft: string): VoteData {
  const { schema, payload, data, votes, earlier } = approval;
  const isChanged =
    !!schema && data !== undefined && (!!earlier || changesOf(payload, data, schema).length > 0);
  // A first yes that changes nothing leaves the form, and what is being typed in it, alone.
  const version = isChanged ? `${votes[0]?.at} ${votes[0]?.by}` : REQUEST;
  const key = `${draft}/${encodeURIComponent(version)}/`;
  const [seen, setSeen] = useState(version);
  const [edits, setEdits] = useKept(`${key}:edits`, 0);
  const [typed, setTyped] = useState<unknown>();
  const [problem, setProblem] = useState<string>();
  const reader = useRef<Reader>({}).current;
  const isUnseen = seen !== version && approval.state === 'open';

  // The controls hold their own values, which can be read once they have been drawn.
  useLayoutEffect(() => {
    setProblem(undefined);
    try {
      setTyped(edits > 0 || data === undefined ? reader.read?.(true) : undefined);
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      setTyped(undefined);
    }
  }, [key, edits]);

  function read(): Pick<VoteBody, 'data'> | undefined {
    if (!schema) return {};
    // Data that the person has not edited is sent exactly as it was agreed. The form might spell it
    // differently, and that would start the count of votes again.
    if (edits === 0 && data !== undefined) return { data };
    try {
      return { data: reader.read?.(false) };
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      setProblem(error.message);
      document.getElementById(error.controlId)?.focus();
      return undefined;
    }
  }

  if (!schema) return { fields: null, isUnseen, read };
  const noteEdit = (): void => setEdits(edits + 1);
  const restarts = data !== undefined && changesOf(data, typed ?? data, schema).length > 0;
  const isOwn = typed !== undefined && (data === undefined || restarts);
  const changes = isOwn ? changesOf(payload, typed, schema) : [];
  const fields = (
    <>
      <div
        key={key}
        onInput={noteEdit}
        onChange={noteEdit}
        onClick={({ target }) => target instanceof HTMLButtonElement && noteEdit()}
      >
        <Field
          label="Value"
          schema={schema}
          root={schema}
          initial={isChanged ? data : payload}
          draft={key}
          credentials={false}
          reader={reader}
          required
          isOutermost
        />
      </div>
      {changes.length > 0 && <Changes title="You are changing the request" of={changes} />}
      {restarts && (
        <Notice tone="amber">
          This differs from what {votes.map(({ by }) => isolated(by)).join(' and ')} approved. If
          you approve it, the votes so far no longer count.
        </Notice>
      )}
      {isUnseen && (
        <Notice tone="amber">
          <div class="row">
            {isolated(votes[0]?.by ?? '')} has just changed what is to be approved. The form now
            shows that.
            <button type="button" class="small" onClick={() => setSeen(version)}>
              I have seen the change
            </button>
          </div>
        </Notice>
      )}
      {problem && <Notice tone="red">{problem}</Notice>}
    </>
  );
  return { fields, isUnseen, read };
}
