import type { DelegateOptions } from '../../api/run-options.js';
import type { RemoteResult } from '../../client/remote/types.js';
import type { LogEntry } from '../../log/entries.js';
import { statusSaying } from '../../log/status.js';
import { isForApprovers } from '../../protocol/extensions.js';
import { refusalIn } from '../../protocol/refusals.js';
import { race } from '../calls/race.js';
import type { Driver } from '../driver.js';
import type { TextStreams } from '../output/text-streams.js';
import { question, type AcceptedAnswer } from '../waits/question.js';
import { waitFor } from '../waits/wait.js';
import type { Delegate, FailedDelegation, PassedDown, DelegationTurn } from './delegate.js';
import { outputOf, relayTarget } from './relay-text.js';

/**
 * One `run.delegate`. It goes from one pause of the other task to the next, and puts each of its
 * questions to our caller. The names `name`, `name:question:1`, `name:answer:1` and so on are part
 * of the stored format. What follows a retry has the same names below `name:retry:2`.
 */
export class Delegation {
  constructor(
    private readonly driver: Driver,
    private readonly streams: TextStreams,
    private readonly delegate: Delegate,
    private readonly name: string,
    private readonly options: DelegateOptions,
  ) {}

  async perform(): Promise<RemoteResult> {
    const { delegate } = this;
    let failed: FailedDelegation | undefined;
    for (let attempt = 1; ; attempt++) {
      const name = attempt === 1 ? this.name : `${this.name}:retry:${attempt}`;
      let storedAs = name;
      let turn = await delegate.start(name, failed);
      for (let count = 1; turn.finishReason === 'suspended'; count++) {
        this.relay(turn);
        const answer = await this.awaitAnswer(name, turn, count);
        storedAs = `${name}:answer:${count}`;
        turn = await delegate.resume(storedAs, turn, answer);
      }
      const { calls } = this.driver.log;
      const by = calls.get(storedAs)?.retriedBy ?? calls.get(`${storedAs}:sent`)?.retriedBy;
      failed = by && { turn, by };
      if (failed || (turn.finishReason === 'canceled' && delegate.stored()?.wasStopped)) continue;
      this.relay(turn);
      return turn;
    }
  }

  /** Resolves to our caller's answer, or to nothing once the other task has moved on without one. */
  private async awaitAnswer(
    name: string,
    turn: DelegationTurn,
    count: number,
  ): Promise<PassedDown | undefined> {
    const { driver } = this;
    const movedOn = this.delegate.movedOn(`${name}:moved:${count}`, turn);
    if (turn.approvalId) {
      const show = (): LogEntry => this.approvalEntry(movedOn.name, turn);
      await waitFor(driver, { ...movedOn, pause: 'notice', show });
      return undefined;
    }
    const asked = `${name}:question:${count}`;
    const { value } = await race(driver, `${name}:asking:${count}`, {
      answer: async () => ({ ...(await this.passUp(asked, turn)), question: asked }),
      moved: () => waitFor(driver, movedOn),
    });
    return value as PassedDown | undefined;
  }

  private passUp(name: string, turn: DelegationTurn): Promise<AcceptedAnswer> {
    const scopes = [...(this.options.approverScopes ?? []), ...(turn.asks?.approverScopes ?? [])];
    const wantsCredentials = turn.task?.status.state === 'TASK_STATE_AUTH_REQUIRED';
    const asked = question(this.driver, {
      name,
      state: wantsCredentials ? 'TASK_STATE_AUTH_REQUIRED' : 'TASK_STATE_INPUT_REQUIRED',
      prompt: turn.prompt ?? '',
      payload: turn.suspendPayload,
      resumeSchema: turn.resumeSchema ?? {},
      isForApproversBelow: isForApprovers(turn.task?.status),
      refusedBelow: refusalIn(turn.task?.status.message),
      approverScopes: scopes.length > 0 ? [...new Set(scopes)] : undefined,
      expiresInMs: this.options.expiresInMs,
    });
    return waitFor(this.driver, asked);
  }

  /** Other people decide an approval, so our task shows it as the other does, and asks nothing. */
  private approvalEntry(name: string, { task: other }: DelegationTurn): LogEntry {
    const { parts = [], extensions } = other?.status.message ?? {};
    const status = statusSaying(this.driver.task, 'TASK_STATE_AUTH_REQUIRED', ...parts);
    Object.assign(status.message ?? {}, { extensions });
    return { kind: 'paused', name, status };
  }

  /**
   * With `stream: true`, makes our artifact equal to the other task's text at the end of a turn,
   * whatever chunks were relayed during it.
   */
  private relay(turn: DelegationTurn): void {
    const { driver } = this;
    const isLast = turn.finishReason !== 'suspended';
    // A replay of an earlier turn must not take back what later turns added.
    const isPast = !isLast && driver.state.cursor <= driver.state.storedLength;
    if (!this.options.stream || isPast) return;
    const { scope } = driver;
    const entries = this.streams.mirror(relayTarget(this.name), scope, outputOf(turn), isLast);
    if (entries.length > 0) driver.send({ is: 'output', scope, change: { entries } });
  }
}
