import { asStored } from '../../lib/as-stored.js';
import type { SentMessage } from '../../log/entries.js';
import type { Driver } from '../driver.js';

const PASSED_UP = /^(.*):question:\d+$/s;

/** `run.lastMessage` and `run.answeredBy`: the latest answer to a `suspend` that the skill has passed. */
export class LastAnswer {
  /** The answers up to this position in the log have been taken into account. */
  private position = 0;

  constructor(
    private readonly driver: Driver,
    private said: SentMessage,
  ) {}

  /** The skill is being given this answer. */
  set({ message, by }: SentMessage): void {
    this.said = { message, by };
    this.position = this.driver.state.cursor;
  }

  /**
   * The latest answer. A replay skips the questions inside finished steps and rounds, so their
   * answers are found in the log, and count once the replay has passed their position.
   */
  get(): SentMessage {
    const { log, state } = this.driver;
    const skipped = [...log.answers.values()].flatMap(({ name, outcome }) => {
      const { answer, verdict, position = 0 } = outcome ?? {};
      if (verdict !== 'accepted' || !answer?.message || state.names.has(name)) return [];
      return this.isPassedUp(name) ? [] : { message: answer.message, by: answer.by, position };
    });
    for (const { message, by, position } of [...skipped, ...(log.said ? [log.said] : [])]) {
      if (position <= this.position || position > state.cursor) continue;
      this.said = asStored({ message, by });
      this.position = position;
    }
    return this.said;
  }

  /** Whether the question was another agent's, which a delegation put to the caller. */
  private isPassedUp(name: string): boolean {
    const delegation = PASSED_UP.exec(name)?.[1];
    return delegation !== undefined && this.driver.log.calls.get(delegation) !== undefined;
  }
}
