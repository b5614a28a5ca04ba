import { Execution } from '../../../src/engine/execution.js';
import type { RunWrite } from '../../../src/engine/run-store.js';
import { WriteBuffer } from '../../../src/engine/write-buffer.js';
import { shownWith } from '../../../src/log/asks.js';
import { answerTopic, shownQuestion } from '../../../src/log/questions.js';
import { retryEntry } from '../../../src/log/retry.js';
import { statusNow } from '../../../src/log/status.js';
import { CALLER, MemoryTask, said, type Listener } from './memory-task.js';
import { HOUR } from './programs.js';
import { Random } from './random.js';
import { VirtualTime } from './virtual-time.js';

/** Nothing that these skills do keeps a run loaded for so long. */
const LONGEST_RUN_MS = 25_000;
const GRACE_MS = 5000;
const MOST_RUNS = 150;

/** What happens to the task once its log has `at` entries. */
export interface Fault {
  is: 'crash' | 'shutdown' | 'cancel';
  at: number;
}

export interface Loaded {
  execution: Execution;
  /** It only replays the skill for its undos. */
  isUndoing: boolean;
  /** Its replica has crashed or shut down. */
  isDead: boolean;
}

export interface Setting {
  seed?: number;
  faults?: Fault[];
  /** The skill's options. */
  options?: object;
  skill(run, loaded: Loaded): unknown;
  answerAfterMs?: number;
  longestRunMs?: number;
  /** No signal is sent and no child ends, but as the test says. */
  isScripted?: boolean;
  /** How long each run waits in the queue. */
  queueMs?(): number;
  /** It is awaited before each claim. */
  beforeLoad?(): Promise<void>;
  /** It is called between a claim and the start of its run. */
  onLoad?(loaded: Loaded): void;
}

/** A question's prompt and payload, as its answer repeats them. */
function shownAs(asked) {
  const { prompt, payload } = shownWith(asked);
  return JSON.stringify([prompt, payload]);
}

/** All that is around one task: a scheduler, senders of signals, a caller, children and an operator. */
export class World implements Listener {
  readonly time = new VirtualTime();
  readonly random: Random;
  readonly task: MemoryTask;
  /** Each signal that was sent, in order. */
  readonly signals: { topic: string; body: string }[] = [];
  /** The id of each message that the caller sent to the working task, in order. */
  readonly messages: string[] = [];
  readonly problems: string[] = [];
  runs = 0;
  private loaded: Loaded | undefined;
  private faults: Fault[];
  /** How many runs have not closed yet. */
  private open = 0;
  private answers = 0;
  private hasRetried = false;

  constructor(private readonly setting: Setting) {
    this.random = new Random(setting.seed ?? 1);
    this.task = new MemoryTask(this.time, this.random, this);
    this.faults = setting.faults ?? [];
  }

  /** Runs the task until nothing more happens. */
  async play() {
    const begin = () => {
      this.onQueued();
      if (this.setting.isScripted) return;
      for (let n = this.random.below(7); n > 0; n--) {
        const topic = this.random.pick(['signal:a', 'signal:b', 'message']);
        this.time.after(this.random.below(60), () => this.send(topic));
      }
    };
    await this.time.run(begin, () => this.problems.length > 0);
    if (this.problems.length === 0 && !['end', 'block'].includes(this.task.next.to))
      this.problems.push(`The task is stranded: ${JSON.stringify(this.task.next)}`);
    return this;
  }

  /** Plays it, throws if it met a problem, and gives how the task ended. */
  async ending() {
    const { task, problems } = await this.play();
    if (problems.length > 0) throw new Error(problems.join('\n'));
    return {
      state: task.state,
      result: task.log.findLast(({ artifact }) => artifact)?.artifact.parts[0].data,
      error: task.log.find(({ kind }) => kind === 'ended')?.error,
      blocked: task.next.to === 'block' ? task.log.findLast(({ code }) => code) : undefined,
    };
  }

  onEntry(entry) {
    const due = this.faults.filter(({ at }) => at <= this.task.log.length);
    this.faults = this.faults.filter((fault) => !due.includes(fault));
    for (const { is } of due)
      this.time.after(is === 'crash' ? 0 : this.random.pick([0, 2, 8]), () => this[is]());
    if (entry.kind === 'suspended')
      this.time.after(this.setting.answerAfterMs ?? this.delay(), () => this.answer(entry));
    if (entry.kind === 'ended') this.time.after(HOUR, () => this.operate());
  }

  /** A write may be cut before any entry that stands alone, since that could have been in the next. */
  cut({ entries, effects, taken, passed, undo, next, replaySpans }: RunWrite) {
    const crash = this.faults.find(({ is }) => is === 'crash');
    const kept = (crash?.at ?? Infinity) - this.task.log.length;
    if (kept >= entries.length || effects?.length || taken || passed || undo || next.to !== 'hold')
      return undefined;
    if (replaySpans) return undefined;
    const last = entries[kept - 1]?.entry.kind;
    return last === 'withdrawn' || last === 'unused' ? undefined : kept;
  }

  onPost() {
    const { loaded } = this;
    // The hint is only a hint, and may be lost.
    if (!this.random.oneIn(5))
      this.time.after(this.random.below(4), () => loaded?.execution.hint());
  }

  onQueued() {
    this.time.after(this.setting.queueMs?.() ?? this.random.pick([1, 1, 30, 2 * HOUR]), () => {
      if (this.task.next.to === 'queue') void this.launch();
    });
  }

  onAsleep(sleep) {
    const isStillAsleep = () => this.task.next === sleep;
    const dueInMs = sleep.until && Math.max(Date.parse(sleep.until) - this.time.now(), 0);
    if (sleep.until)
      this.time.after(dueInMs, () => isStillAsleep() && this.task.change([], { to: 'queue' }));
    if (this.setting.isScripted) return;
    for (const topic of sleep.topics.filter((one) => /^(signal:|message)/.test(one))) {
      // Some posts come just as a wait comes due.
      const isClose = sleep.until && this.random.oneIn(2);
      const ms = isClose ? Math.max(dueInMs + this.random.below(9) - 3, 0) : this.delay();
      this.time.after(ms, () => (isClose || isStillAsleep()) && this.send(topic));
    }
  }

  onChild(child) {
    if (this.setting.isScripted) return;
    const isNew = child.log.length === 1;
    if (child.agent === 'failer' && isNew)
      return void this.time.after(this.delay(), () => this.task.fail(child));
    const asks = child.agent === 'asker' && isNew;
    // One that was suspended at its question goes on waiting for its answer.
    if (child.log.at(-1).kind === 'suspended') return;
    const ask = () => child.log.length === 1 && this.task.ask(child);
    this.time.after(this.delay(), () => (asks ? ask() : this.task.complete(child)));
    // Its question may expire, and then it goes on by itself.
    if (asks && this.random.oneIn(2))
      this.time.after(this.delay(), () => this.task.complete(child));
  }

  check() {
    this.loaded?.execution.hint();
  }

  /** What `tasks.check` would say of the task as it stands. */
  async verdict() {
    const { ref, state, log } = this.task;
    const stored = { ...ref, state, lease: null, seq: log.length, log: structuredClone(log) };
    const slot = { release() {}, acquire: async () => {} };
    const execution = this.executionOf(stored, { isDead: true } as Loaded, slot);
    this.open++;
    await execution.run();
    this.open--;
    return execution.problem;
  }

  crash() {
    const { loaded, task } = this;
    if (!loaded || !task.lease) return;
    loaded.isDead = true;
    loaded.execution.abandon('lease-lost');
    task.change([{ kind: 'interrupted', cause: 'crash' }], { to: 'queue' });
  }

  shutdown() {
    const { loaded } = this;
    if (!loaded) return;
    loaded.isDead = true;
    loaded.execution.drain();
    loaded.execution.handOver('shutdown');
  }

  cancel() {
    const { loaded, task } = this;
    if (task.hasEnded) return;
    task.cancel();
    this.time.after(this.random.pick([0, 5, 50]), () => loaded?.execution.cancel());
  }

  private delay() {
    return this.random.pick([0, 2, 10, 20, 500, 5000, HOUR, 2 * HOUR]);
  }

  private send(topic: string) {
    if (this.task.hasEnded) return;
    if (topic === 'message') {
      const id = `message ${this.messages.length + 1}`;
      this.messages.push(id);
      return this.task.post(topic, { message: said(id), postedAs: id, by: CALLER });
    }
    const body = `signal ${this.signals.length + 1}`;
    this.signals.push({ topic, body });
    this.task.post(topic, body);
  }

  /** A sleeping task's answer goes into its log, and any other task's into its inbox. */
  private answer(asked) {
    const { task } = this;
    const shown = shownQuestion(task.log);
    if (!shown || answerTopic(shown) !== answerTopic(asked)) return;
    const answer = { message: said(`answer to ${shownAs(asked)} ${++this.answers}`), by: CALLER };
    const isDue = Date.parse(task.next.until) <= this.time.now();
    if (task.next.to !== 'sleep' || isDue) return task.post(answerTopic(asked), answer);
    const status = statusNow('TASK_STATE_WORKING');
    task.change([{ kind: 'answered', name: asked.suspension.name, status, ...answer }], {
      to: 'queue',
    });
  }

  /** The operator retries a failed task once, and has the undos run that it is left owing. */
  private operate() {
    const { task } = this;
    if (task.state !== 'TASK_STATE_FAILED' || (task.undo ?? 'owed') !== 'owed') return;
    if (!this.hasRetried && (!task.undo || this.random.oneIn(2))) {
      this.hasRetried = true;
      task.change([retryEntry(task.log)], { to: 'queue' });
    } else if (task.undo) {
      task.undo = 'due';
      task.change([{ kind: 'undoing' }], { to: 'queue' });
    }
  }

  private executionOf(stored, loaded: Loaded, slot) {
    const { task, time, setting } = this;
    const handler = ({ run }, watch) => (watch.onEnter(), setting.skill(run, loaded));
    const skill: any = { id: 'skill', input: 'any', options: setting.options ?? {}, handler };
    const host: any = {
      clock: time,
      replayGraceMs: GRACE_MS,
      limits: { bodyBytes: 1e7, outputBytes: 1e8, delegationDepth: 3, children: 1e5 },
      maxAttempts: 5,
      buffer: new WriteBuffer(1e8),
      context: { enter: (_run, work) => work() },
      remotes: {
        trusted: (remote) => remote,
        nameOf: () => 'remote',
      },
    };
    return new Execution(stored, stored.log, skill, task.store(), slot, host);
  }

  private async launch() {
    const { task, time, setting, problems } = this;
    if (++this.runs > MOST_RUNS) return void problems.push('The task wakes in a loop.');
    if (setting.beforeLoad) await setting.beforeLoad();
    if (task.next.to !== 'queue') return;
    const loaded = { isUndoing: task.hasEnded, isDead: false } as Loaded;
    let slots = 1;
    const slot = {
      release: () => {
        if (--slots !== 0) problems.push('A slot was given back twice.');
      },
      acquire: async () => {
        await time.sleep(this.random.pick([0, 5]));
        if (++slots !== 1) problems.push('A run took a second slot.');
      },
    };
    const stored: any = task.claim();
    loaded.execution = this.executionOf(stored, loaded, slot);
    this.loaded = loaded;
    setting.onLoad?.(loaded);
    let isOver = false;
    time.after(
      setting.longestRunMs ?? LONGEST_RUN_MS,
      () => isOver || problems.push('A run stays loaded with nothing to do.'),
    );
    this.open++;
    await loaded.execution.run();
    this.open--;
    isOver = true;
    if (this.loaded !== loaded) return;
    this.loaded = undefined;
    if (this.open === 0 && time.timeouts > 0) problems.push('A timer outlives its run.');
  }
}
