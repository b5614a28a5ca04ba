import type { TaskDetail } from '../replies.js';
import type { ApiError, ViewContext } from './api.js';
import { button, fill, h } from './dom.js';
import { questionCard } from './question.js';
import { TimelineView } from './timeline.js';
import {
  confirmed,
  facts,
  failure,
  heading,
  loading,
  relativeTime,
  stateBadge,
} from './widgets.js';

const ENDED = /COMPLETED|FAILED|CANCELED|REJECTED/;
const RECONNECT_MS = 1000;

/** One task, with its timeline as it happens. */
export function taskPage(context: ViewContext, id: string): HTMLElement {
  return new TaskPage(context, id).element;
}

class TaskPage {
  readonly element: HTMLElement;
  private readonly title = heading('Task');
  private readonly badge = h('span', { role: 'status' });
  private readonly actions = h('div', 'row end');
  private readonly notice = h('div', {}, loading());
  private readonly question = h('div', { hidden: true });
  private readonly details = h('div');
  private readonly connection = h('span', { hidden: true });
  private readonly columns = h('div', { class: 'columns', hidden: true });
  private readonly timeline = new TimelineView();
  private task: TaskDetail | undefined;
  private seq = 0;
  private isAccepted = false;
  private following: Promise<void>;

  constructor(
    private readonly context: ViewContext,
    private readonly id: string,
  ) {
    const caption = h('div', 'row', h('h2', {}, 'Timeline'), this.connection);
    this.columns.append(
      h('section', 'card stack', caption, this.timeline.element),
      h('section', 'card stack', h('h2', {}, 'Details'), this.details),
    );
    const header = h('div', 'row', this.title, this.badge, this.actions);
    this.element = h('div', 'stack', header, this.notice, this.question, this.columns);
    this.following = this.follow();
  }

  /** Follows the task to its end, through cut connections and restarts of the server. */
  private async follow(): Promise<void> {
    while (!this.context.signal.aborted) {
      try {
        if (await this.readToEnd()) break;
      } catch (error) {
        const { status = 0 } = error as Partial<ApiError>;
        const isFinal = status >= 400 && status < 500 && status !== 429;
        if (isFinal || !this.task) this.say(failure(error));
        if (isFinal) break;
      }
      this.showConnection('Reconnecting…', 'amber');
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
    this.connection.hidden = true;
  }

  /** Resolves to whether the task has ended, once its stream has. */
  private async readToEnd(): Promise<boolean> {
    const batches = await this.context.api.events(this.id, this.seq, this.context.signal);
    const from = this.seq;
    if (!ENDED.test((await this.refresh()).state)) this.showConnection('Live', 'green');
    for await (const events of batches) {
      for (const event of events) {
        this.timeline.add(event);
        this.seq = event.seq;
        if (event.kind === 'suspended') this.isAccepted = false;
        if (event.kind === 'accepted') this.isAccepted = true;
      }
      if (events.some(({ kind }) => kind !== 'artifact' && kind !== 'progress'))
        await this.refresh();
    }
    if (!ENDED.test(this.task?.state ?? '')) return false;
    // Someone may have retried it since: only a stream with nothing new shows that all was read.
    return this.seq === from || this.readToEnd();
  }

  private async refresh(): Promise<TaskDetail> {
    const task = await this.context.api.get<TaskDetail>(`tasks/${this.id}`);
    const before = this.task;
    const hadFocus = this.element.contains(document.activeElement);
    this.task = task;
    if (!before) this.say();
    this.columns.hidden = false;
    this.title.textContent = `${task.agent} / ${task.skill}`;
    fill(this.details, factsOf(task));
    if (task.state !== before?.state) {
      fill(this.badge, stateBadge(task.state));
      fill(this.actions, this.context.canAct && this.actionFor(task));
    }
    this.showQuestion(task);
    if (hadFocus && !this.element.contains(document.activeElement)) this.title.focus();
    return task;
  }

  /** A form is kept while its answer may yet be refused, so that what was typed is not lost. */
  private showQuestion(task: TaskDetail): void {
    const { dataset } = this.question;
    if (task.question && task.question.suspensionId !== dataset.id) {
      dataset.id = task.question.suspensionId;
      fill(this.question, questionCard(this.context, task));
    }
    const isAnswering = task.state === 'TASK_STATE_WORKING' && !this.isAccepted;
    if (!isAnswering) this.question.hidden = !task.question;
  }

  private actionFor({ state }: TaskDetail): HTMLElement | undefined {
    if (state === 'TASK_STATE_FAILED') return button('Retry', 'primary', () => this.act('retry'));
    if (ENDED.test(state)) return undefined;
    return button('Cancel task', 'danger', async () => {
      const question = 'Cancel this task? It cannot be resumed afterwards.';
      if (await confirmed(question, 'Yes, cancel it', 'Keep it')) await this.act('cancel');
    });
  }

  private async act(action: 'cancel' | 'retry'): Promise<void> {
    this.say();
    await this.context.api.post(`tasks/${this.id}/${action}`).catch((error: unknown) => {
      this.say(failure(error));
    });
    // A retry goes on past the end at which the last stream stops.
    this.following = this.following.then(() => this.follow());
  }

  private say(message?: HTMLElement): void {
    fill(this.notice, message).hidden = !message;
  }

  private showConnection(text: string, tone: string): void {
    Object.assign(fill(this.connection, text), { className: `end badge ${tone}`, hidden: false });
  }
}

function factsOf(task: TaskDetail): HTMLElement {
  const listed = (name: string, value: string, style?: string): HTMLElement =>
    h('a', { href: `#/tasks?${new URLSearchParams({ [name]: value })}`, class: style }, value);
  return facts([
    ['Id', h('code', {}, task.id)],
    ['Context', listed('contextId', task.contextId, 'mono')],
    ['Caller', listed('caller', task.callerId)],
    ['Started', relativeTime(task.createdAt)],
    ['Updated', relativeTime(task.updatedAt)],
    ['Steps', String(task.steps.length)],
    ['Attempts', String(task.attempts)],
  ]);
}
