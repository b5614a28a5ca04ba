import type { StreamResponse, Task, TaskStatus } from '../../protocol/model.js';
import { isPaused, isSettled, isTerminal } from '../../protocol/task-state.js';
import { saysNothing } from '../reply-text.js';
import type { Connection, Frame } from '../transport/connection.js';
import { isDrop, isUnsupported, statusOf } from '../transport/retry.js';
import { Repeats } from './repeats.js';
import { isSame, TaskView } from './task-view.js';

export type Events = AsyncGenerator<StreamResponse, void>;

/** Where following stops: at the next pause or the end, at the end, or where a test says. */
export type Until = 'pause' | 'end' | ((task: Task) => boolean);

/** The state of a followed task, and whether any of its events may have been missed. */
export class TaskProgress {
  readonly view = new TaskView();
  lastEventId?: string;
  /** Events may have been lost between two connections. */
  mayHaveGaps = false;
  /** The send's stream ended with a message, and the task, still at work, has not moved since. */
  hasClosingMessage = false;
  /** The artifacts whose latest chunk said that it was not the last. */
  private readonly unfinished = new Set<string>();
  private readonly repeats = new Repeats();
  private answered?: { pause?: TaskStatus; hasMoved: boolean; doubtUntil: number };

  constructor(
    private readonly connection: Connection,
    private readonly until: Until,
  ) {}

  /** Whether following has come to where it stops. */
  get isOver(): boolean {
    const { status } = this.view;
    if (!status || this.mayBeAnswered(status)) return false;
    if (this.until === 'end') return isTerminal(status.state);
    return this.until === 'pause' ? isSettled(status.state) : this.until(this.view.task as Task);
  }

  /** Whether following may stop here, if the agent offers no more events. */
  get canRest(): boolean {
    const { status } = this.view;
    return this.until === 'end' && status ? isSettled(status.state) : this.isOver;
  }

  /** An answer is on its way. Some servers go on showing its pause until the agent first speaks. */
  noteAnswer(pause: TaskStatus | undefined): void {
    this.answered = { pause, hasMoved: false, doubtUntil: Infinity };
  }

  /** After this long, a pause that looks like the answered one is taken as it is. */
  trustPauseIn(ms: number): void {
    if (this.answered) this.answered.doubtUntil = Date.now() + ms;
  }

  /** Whether the stored task has paused or ended in a way that the events have not shown. */
  isNews({ status }: Task): boolean {
    // If a pause has no id, the only sign that it has ended is that the task went back to work. So
    // that counts as news too.
    if (typeof this.until === 'function' && status.state !== this.view.status?.state) return true;
    if (!isSettled(status.state) || this.mayBeAnswered(status)) return false;
    return this.until === 'pause' || !isSame(status, this.view.status);
  }

  /** Takes an event as it is. */
  take({ event, id }: Frame): StreamResponse {
    this.view.apply(event);
    this.lastEventId = asHeader(id);
    const { artifact, lastChunk } = event.artifactUpdate ?? {};
    if (artifact) this.unfinished[lastChunk === false ? 'add' : 'delete'](artifact.artifactId);
    const status = (event.task ?? event.statusUpdate)?.status;
    if (this.answered && status && !isPaused(status.state)) this.answered.hasMoved = true;
    else if (this.answered && event.task) this.answered.pause ??= status;
    return event;
  }

  /** Takes a later snapshot, as the events that were missed. */
  *catchUp(snapshot: Task, id?: string): Generator<StreamResponse> {
    for (const event of this.view.changesTo(snapshot)) yield this.take({ event });
    this.lastEventId = asHeader(id);
  }

  /** Takes an event of a stream. One that pauses or ends the task is checked, where in doubt. */
  async *takeLive(frame: Frame): Events {
    if (this.repeats.note(frame) && !frame.event.task) return;
    const update = frame.event.statusUpdate;
    if (!update || !isSettled(update.status.state)) return yield this.take(frame);
    const { status, taskId } = update;
    const { id = taskId } = this.view;
    // An agent may pass on the events of a task that it delegated to, whose end is not its own.
    const isOwn = taskId === id;
    const stored = !isOwn || this.doubts(status) ? await this.readToConfirm(id) : undefined;
    if (!stored) return yield this.take(frame);

    if (stored.status.state === status.state) {
      const whole = status.message ? status : stored.status;
      yield* this.catchUp({ ...stored, status: whole }, frame.id);
    } else if (this.until === 'pause' && isTerminal(stored.status.state)) {
      yield* this.catchUp(stored);
    } else if (isOwn) yield this.take(frame);
  }

  /** A server can lose or repeat output, or keep the reply in the task's history. */
  private doubts(status: TaskStatus): boolean {
    if (this.mayHaveGaps) return true;
    if (this.connection.isOurs) return false;
    const blank = saysNothing({ id: '', contextId: '', ...this.view.task, status });
    return blank || this.unfinished.size > 0 || this.repeats.ofId || this.repeats.ofOutput;
  }

  /**
   * Reads the task to confirm a stream's end. If the agent cannot show tasks, a stream with no gaps
   * is trusted as it is.
   */
  private readToConfirm(id: string): Promise<Task | undefined> {
    return this.connection.getTask({ id }).catch((error: unknown) => {
      this.connection.signal?.throwIfAborted();
      const mayPass = isDrop(error) && statusOf(error) !== 500;
      if (!isUnsupported(error) && (this.mayHaveGaps || mayPass)) throw error;
      return undefined;
    });
  }

  private mayBeAnswered(status: TaskStatus): boolean {
    if (!this.answered || !isPaused(status.state)) return false;
    const { pause, hasMoved, doubtUntil } = this.answered;
    if (Date.now() >= doubtUntil) return false;
    if (hasMoved) return isSame(status, pause);
    // The Python SDK moves the question to the history as soon as the answer arrives.
    return !pause || !status.message || isSame(status.message, pause.message);
  }
}

function asHeader(id: string | undefined): string | undefined {
  return id && /^[ -~]+$/.test(id) ? id : undefined;
}
