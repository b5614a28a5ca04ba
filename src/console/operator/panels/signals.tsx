import type { JSX } from 'preact';
import type { SignalView } from '../../../admin/replies.js';
import { Badge } from '../../shared/notices.js';
import { PagedList } from '../../shared/paged-list.js';
import { RelativeTime } from '../../shared/time.js';
import { Json } from '../../shared/values.js';
import { useOperator } from '../parts/use-operator.js';
import { Panel, type PanelProps } from './panel.js';
import { SignalSender } from './signal-form.js';

/** The signals that the task has not taken, and a form to send one. */
export function Signals({ task, events }: PanelProps): JSX.Element {
  const { account } = useOperator();
  const { takesSignals } = task;
  return (
    <Panel title="Signals">
      <PagedList<SignalView>
        path={`/tasks/${task.id}/signals`}
        query={{ limit: '10' }}
        empty={<p class="muted">None is waiting to be taken.</p>}
      >
        {(signals) => signals.map((signal) => <Untaken key={signal.id} signal={signal} />)}
      </PagedList>
      {account.canAct && <SignalSender {...{ task, events, takesSignals }} />}
    </Panel>
  );
}

function Untaken({ signal }: { signal: SignalView }): JSX.Element {
  const { topic, at, passedOver, bytes, data } = signal;
  return (
    <div class="stack tight">
      <div class="row">
        <Badge tone={passedOver ? 'red' : 'amber'}>
          {passedOver ? 'Passed over' : 'Not taken'}
        </Badge>
        <strong dir="auto">{topic}</strong>
        <span class="end muted">
          <RelativeTime at={at} />
        </span>
      </div>
      {data === undefined ? (
        <p class="muted">{bytes.toLocaleString('en')} bytes, too large to show.</p>
      ) : (
        data !== null && <Json value={data} />
      )}
    </div>
  );
}
