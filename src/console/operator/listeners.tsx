import type { JSX } from 'preact';
import type { ListenerView } from '../../admin/replies.js';
import { ConfirmButton } from '../shared/confirm-button.js';
import { ActionStatus, Badge } from '../shared/notices.js';
import { hrefOf } from '../shared/route.js';
import { useAction } from '../shared/use-action.js';
import { refreshAll } from '../shared/use-polled.js';
import { countOf } from '../shared/words.js';
import { useOperator } from './parts/use-operator.js';

/** The app's listeners of task events, over all replicas. */
export function Listeners({ of }: { of: ListenerView[] }): JSX.Element | null {
  if (of.length === 0) return null;
  return (
    <section class="card stack" aria-label="Listeners">
      <h2>Listeners</h2>
      {of.map((listener) => (
        <Listener key={listener.id} of={listener} />
      ))}
    </section>
  );
}

function Listener({ of: { id, replicas, pending, dead } }: { of: ListenerView }): JSX.Element {
  const { api, account } = useOperator();
  const action = useAction();
  const forget = (): void =>
    void action.run(() => api.post(`/listeners/${encodeURIComponent(id)}/forget`)).then(refreshAll);
  return (
    <div class="stack tight">
      <div class="row">
        {replicas > 0 ? (
          <Badge tone="green">On {countOf(replicas, 'replica')}</Badge>
        ) : (
          <Badge tone="amber">On no replica</Badge>
        )}
        <a class="mono" href={hrefOf('webhooks', { listener: id })}>
          {id}
        </a>
        <span class="muted">
          {countOf(pending, 'event')} owed{dead > 0 && `, ${dead.toLocaleString('en')} given up`}
        </span>
        {account.canAct && replicas === 0 && (
          <span class="end">
            <ConfirmButton
              label="Forget"
              question={`Forget ${id}?`}
              yes="Yes, forget it"
              no="Keep it"
              onConfirm={forget}
            >
              <p>
                The events that it has not had are dropped, and no more are kept for it. Do this for
                a listener that was removed, and not for one whose replicas are down.
              </p>
            </ConfirmButton>
          </span>
        )}
      </div>
      <ActionStatus of={action} pending="Forgetting…" />
    </div>
  );
}
