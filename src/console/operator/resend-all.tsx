import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ResendResult } from '../../admin/replies.js';
import { ConfirmButton } from '../shared/confirm-button.js';
import { ActionStatus, Notice } from '../shared/notices.js';
import { useAction } from '../shared/use-action.js';
import { refreshAll, usePolled } from '../shared/use-polled.js';
import { countOf } from '../shared/words.js';
import { useOperator } from './parts/use-operator.js';

interface Props {
  query: Record<string, string>;
  /** The app has listeners, so not every delivery is a webhook. */
  hasEvents: boolean;
}

/** Resends the deliveries that a screen's filter matches and that have not been delivered. */
export function ResendAll({ query, hasEvents }: Props): JSX.Element {
  const { api } = useOperator();
  const action = useAction();
  const [result, setResult] = useState<ResendResult>();
  const filter = { state: 'failing', ...query };
  const resend = (dryRun: boolean): Promise<ResendResult> =>
    api.post('/deliveries/retry', { ...filter, dryRun });
  const { value: matching } = usePolled(() => resend(true), [], { everyMs: 3000, isCostly: true });
  const count = matching?.count ?? 0;
  const [one, several] = hasEvents ? ['delivery', 'deliveries'] : ['webhook', 'webhooks'];
  const kind = filter.state === 'failing' ? 'failing ' : '';
  const matches = countOf(count, kind + one, kind + several);
  return (
    <>
      {count > 0 && (
        <div class="row">
          <span class="muted">{matching?.hasMore ? `More than ${matches}` : matches}</span>
          <span class="end">
            <ConfirmButton
              label="Resend all"
              look="plain"
              question={`Resend ${matches}?`}
              yes="Yes, resend them"
              no="Not now"
              onConfirm={() =>
                void action.run(async () => setResult(await resend(false))).then(refreshAll)
              }
            >
              <p>
                They are all that match the filter. Each keeps its id, so a receiver can tell a
                repeat.
              </p>
            </ConfirmButton>
          </span>
        </div>
      )}
      <ActionStatus of={action} pending="Sending…" />
      {action.phase === 'done' && result && (
        <Notice tone="grey">
          Queued {countOf(result.count, one, several)} to be sent again. The list shows how each one
          goes.
        </Notice>
      )}
    </>
  );
}
