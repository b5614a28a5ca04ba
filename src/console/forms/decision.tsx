import type { JSX } from 'preact';

/** Approve and Decline. Neither submits its form, so Enter in a field decides nothing. */
export function DecisionButtons({
  onDecide,
  mayApprove = true,
}: {
  onDecide: (approved: boolean) => void;
  mayApprove?: boolean;
}): JSX.Element {
  return (
    <div class="row decision">
      <button type="button" class="primary" disabled={!mayApprove} onClick={() => onDecide(true)}>
        Approve
      </button>
      <button type="button" class="danger" onClick={() => onDecide(false)}>
        Decline
      </button>
    </div>
  );
}
