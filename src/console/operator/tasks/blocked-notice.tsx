import type { JSX } from 'preact';
import type { BlockView } from '../../../admin/replies.js';
import { ConfirmButton } from '../../shared/confirm-button.js';
import { Notice } from '../../shared/notices.js';
import { RelativeTime } from '../../shared/time.js';

interface Props {
  block: BlockView;
  /** Posts to `tasks/:id/<route>`. An operator who may only read has none. */
  act?: (route: string, body?: object) => void;
}

/** Why a task is blocked, and the ways to try it again. */
export function BlockedNotice({ block: { code, message, since }, act }: Props): JSX.Element {
  return (
    <Notice tone="amber">
      <div class="stack tight">
        <strong>
          Blocked <RelativeTime at={since} />: <code>{code}</code>
        </strong>
        <p class="prose">{message}</p>
        {act && code !== 'PARENT_FAILED' && (
          <div class="row">
            <button type="button" class="primary" onClick={() => act('retry')}>
              Retry
            </button>
            {code === 'DIVERGED' && (
              <ConfirmButton
                label="Accept and retry"
                question="Go on with the code as it is now? Work that it has renamed may run again."
                yes="Yes, accept the change"
                no="Keep it blocked"
                onConfirm={() => act('retry', { accept: true })}
              />
            )}
          </div>
        )}
      </div>
    </Notice>
  );
}
