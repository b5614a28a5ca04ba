import type { JSX } from 'preact';
import type { BlockView, TaskDetail } from '../../../admin/replies.js';
import { RelativeTime } from '../../shared/time.js';
import { Folded } from '../../shared/values.js';
import { BLOCKS } from '../parts/blocks.js';
import { ErrorText, StackTrace } from '../parts/error-text.js';
import { CallsCompared } from './calls-compared.js';

interface Props {
  block: BlockView;
  error: TaskDetail['error'];
}

/** Why a task is blocked: the calls that differ, or the error. */
export function BlockedNotice({
  block: { code, message, since, calls },
  error,
}: Props): JSX.Element {
  const [cause, remedy] = BLOCKS[code];
  const explanation = (
    <p class="prose">
      <code>{code}</code> {message}
    </p>
  );
  return (
    <section class="card stack tight blocked" aria-label="Why it is blocked">
      <div class="row">
        <h2>Blocked: {cause.charAt(0).toLowerCase() + cause.slice(1)}</h2>
        <span class="end muted">
          <RelativeTime at={since} />
        </span>
      </div>
      <p class="muted">{remedy}</p>
      {calls && <CallsCompared {...calls} />}
      {error && <ErrorText of={error} />}
      {error && <StackTrace of={error} />}
      {calls || error ? (
        <Folded summary="Details for developers">{explanation}</Folded>
      ) : (
        explanation
      )}
    </section>
  );
}
