import { setTimeout as sleep } from 'node:timers/promises';
import { isAtPause } from '../../client/remote/pauses.js';
import type { RemoteAgent } from '../../client/remote/remote-agent.js';
import type { RemoteCallOptions, RemoteHandle, RemoteResult } from '../../client/remote/types.js';
import { NO_LONGER_ASKED, type Verdict } from '../../log/questions.js';
import { refusalIn } from '../../protocol/refusals.js';
import type { Driver } from '../driver.js';
import { verdictEntries, type DelegationTurn } from './delegate.js';

/** A remote agent says nothing when it takes an answer, so its next pause or end is awaited this long. */
const VERDICT_MS = 3000;

const DELIVERED: Verdict = { is: 'delivered' };

/** Finds out, and logs, what a remote agent made of an answer that is passed down to it. */
export class RemoteAnswer {
  constructor(
    private readonly driver: Driver,
    private readonly question: string,
    private readonly pause: DelegationTurn,
    private readonly messageId: string,
  ) {}

  /**
   * Logs the answer as unused if the remote task has left its pause. Call it before the answer is
   * first sent, when only someone else can have moved the task.
   */
  async checkStillAsked(remote: RemoteAgent, abortSignal: AbortSignal): Promise<void> {
    const handle = this.pause.handle as RemoteHandle;
    // An agent that cannot show a task can still take its answer.
    const now = await remote.peek({ handle, abortSignal }).catch(() => this.pause);
    if (!now?.task || !isAtPause(now.task, handle))
      this.log({ is: 'unused', reason: NO_LONGER_ASKED });
  }

  /** Finds the verdict from the turn that follows the answer, on a connection that stays open. */
  judgeBy(turn: Promise<RemoteResult>, remote: RemoteAgent, call: RemoteCallOptions): void {
    const over = new AbortController();
    turn
      .finally(() => over.abort())
      .then(
        (result) => this.log(this.verdictOf(result)),
        () => {},
      );
    this.confirmDelivery(remote, call, over.signal).catch(() => {});
  }

  /** Finds the verdict with no open connection, by polling the task for a moment. */
  async judgeSoon(remote: RemoteAgent, call: RemoteCallOptions): Promise<void> {
    for (let ms = 50; ms < VERDICT_MS; ms *= 2) {
      await sleep(ms / 2, undefined, { signal: call.abortSignal });
      const now = await remote.peek(call).catch(() => undefined);
      if (now && now.task?.status.timestamp !== this.pause.task?.status.timestamp)
        return this.log(this.verdictOf(now));
    }
    this.log(DELIVERED);
  }

  /**
   * A turn that gives no event may not have reached the agent. This polls until the task is seen
   * working again, which shows that the answer was delivered.
   */
  private async confirmDelivery(
    remote: RemoteAgent,
    call: RemoteCallOptions,
    signal: AbortSignal,
  ): Promise<void> {
    for (let ms = VERDICT_MS; ; ms *= 2) {
      await sleep(ms, undefined, { signal });
      const settled = await remote.peek(call).catch(() => this.pause);
      if (!settled) return this.log(DELIVERED);
    }
  }

  /** An agent that does not name its questions shows that it took an answer only by completing. */
  private verdictOf({ handle, task }: RemoteResult): Verdict {
    const { handle: asked, task: before } = this.pause;
    const state = task?.status.state;
    if (!asked?.suspensionId)
      return state === 'TASK_STATE_COMPLETED' ? { is: 'accepted' } : DELIVERED;
    if (handle?.suspensionId === asked.suspensionId) {
      return {
        is: 'refused',
        reason: refusalIn(task?.status.message) ?? 'the question was asked again',
      };
    }
    const history =
      before?.status.state === 'TASK_STATE_INPUT_REQUIRED' ? task?.history : undefined;
    const at =
      history?.findIndex(({ messageId }) => messageId === before?.status.message?.messageId) ?? -1;
    const next = at < 0 ? undefined : history?.[at + 1];
    const wasOvertaken =
      next?.role === 'ROLE_USER' && !history?.some((one) => one.messageId === this.messageId);
    if (wasOvertaken) return { is: 'unused', reason: NO_LONGER_ASKED };
    // A task can fail or be canceled before its skill has looked at the answer.
    const wasCutShort = state === 'TASK_STATE_FAILED' || state === 'TASK_STATE_CANCELED';
    return wasCutShort ? DELIVERED : { is: 'accepted' };
  }

  private log(verdict: Verdict): void {
    const { driver } = this;
    const entries = verdictEntries(driver, this.question, verdict);
    if (!driver.hasStopped(driver.state.root)) driver.tell({ is: 'fact', change: { entries } });
  }
}
