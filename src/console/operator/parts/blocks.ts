import type { BlockView } from '../../../admin/replies.js';

/** Why a task is blocked, and what mends that, for someone who has not read the skill. */
export const BLOCKS: Record<BlockView['code'] | 'REFUSED', [cause: string, remedy: string]> = {
  DIVERGED: [
    'The code no longer matches what was already done',
    'Nothing new was begun. Roll the change back, or accept the code as it is now.',
  ],
  SKILL_REMOVED: ['No server has the skill', 'Deploy the skill again, or cancel its tasks.'],
  REPLAY_FAILED: [
    'An error came while catching up with earlier work',
    'Nothing was undone. Mend the cause, and retry.',
  ],
  PARENT_FAILED: ['A task above this one has failed', 'It goes on when that one is retried.'],
  DECRYPTION_FAILED: [
    'The task cannot be decrypted',
    'Nothing was lost. Put its key back, and it goes on.',
  ],
  ERROR: ['The skill met an error', 'Nothing was undone. Mend the cause, and retry.'],
  REFUSED: ['A guard refuses the task', 'Mend the guard, or cancel the task.'],
};

/** What `accept` does, which an operator reads before agreeing to it. */
export const ACCEPT_WARNING =
  'The work of a renamed call is then done again: a renamed payment is paid a second time. A question or an approval that has changed is asked anew.';
