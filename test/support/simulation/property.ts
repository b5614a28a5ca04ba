import { sorted } from '../sorted.js';
import { interpret, isRefused, type Probe } from './interpreter.js';
import { generate, type Program } from './programs.js';
import { Random } from './random.js';
import { Trial } from './trial.js';
import type { Loaded } from './world.js';

/** The only errors that a generated skill should ever see. */
const EXPECTED =
  /^[\w #/]+ failed|^The skill gave up|^All promises were rejected|^The \w+ "[^"]+" (expired|timed out|waits for the same messages|is still open at the end)/;

/**
 * Plays the skill of this seed once undisturbed, and then again for each entry of its log, with a
 * fault after that entry. Throws at the first play that breaks a rule. Resolves to the number of plays.
 */
export async function checkSeed(seed: number): Promise<number> {
  const random = new Random(seed);
  const program = generate(random, 2 + (seed % 9), seed % 3 === 0);
  const { length } = await new CorrectSkill(program, seed, []).check();
  for (let at = 2; at <= length; at++) {
    const later = { is: random.pick(['crash', 'cancel'] as const), at: at + 1 + random.below(8) };
    const crashes = [{ is: 'crash', at } as const, ...(random.oneIn(2) ? [later] : [])];
    await new CorrectSkill(program, seed, crashes).check();
    const stop = { is: random.oneIn(3) ? 'shutdown' : 'cancel', at } as const;
    await new CorrectSkill(program, seed, [stop]).check();
  }
  return 2 * length - 1;
}

/** A skill that keeps the rules is never blocked, and never loses or repeats a finished effect. */
class CorrectSkill extends Trial {
  /** What the skill has seen outside its steps and rounds, in order, in the run that got furthest. */
  private trace: string[] = [];
  private retries = 0;
  private readonly seen = new Set<string>();
  private readonly working = new Set<{ name: string; loaded: Loaded; signal: AbortSignal }>();
  private readonly undone: string[] = [];

  protected skill(run, loaded: Loaded) {
    return interpret(this.program, run, this.probe(loaded));
  }

  protected checkAtEnd() {
    const [stopped] = [...this.entries('blocked'), ...this.entries('stumbled')];
    this.must(!stopped, 'A correct skill was blocked.');
    this.checkEnd();
    this.checkSignals();
    this.checkMessages();
    this.checkChildren();
    this.checkTransactions();
    this.checkUndos();
    this.checkIgnored();
  }

  private isInStep(node: Program) {
    return this.around.get(node)!.some(({ is }) => is === 'nest' || is === 'loop');
  }

  /** Whether it is in a branch that lost a race, the last time that the race was run. */
  private hasLost(node: Program) {
    const around = this.around.get(node)!;
    return around.some(({ name }, depth) => {
      const decision = this.entries('raced', name).at(-1);
      return decision && decision.key !== (around[depth + 1] ?? node).name;
    });
  }

  private probe(loaded: Loaded): Probe {
    const { time, random } = this.world;
    // A retry is meant to take another path from the failure on.
    if (this.entries('retried').length > this.retries) [this.trace, this.retries] = [[], 1];
    const { trace } = this;
    const hasOrder = ![...this.around.keys()].some(({ is }) => is === 'lookUp');
    let place = 0;
    const isLive = () => !(loaded.execution as any).driver.state.closing;
    return {
      lookUp: this.lookUp,
      unread: ({ name }) => {
        const sent = [...this.world.messages];
        const isStored = (loaded.execution as any).driver.log.calls.get(name)?.outcome;
        return () => {
          if (!isLive() || isStored) return;
          const read = this.messagesRead().map(({ id }) => id);
          const missed = sent.find((id) => !read.includes(id));
          this.must(!missed, `${name} left ${missed} unread.`);
        };
      },
      saw: (node, what: any) => {
        if (!isLive()) return;
        this.seen.add(node.name);
        this.must(!what?.threw || EXPECTED.test(what.threw), `${node.name} threw: ${what?.threw}`);
        this.must(!/^a child that/.test(what), `${node.name} got ${what}.`);
        if (loaded.isUndoing || this.isInStep(node)) return;
        const now = `${node.name} = ${JSON.stringify(what)}`;
        if (!hasOrder && node.parts && node.is !== 'nest' && node.is !== 'loop') return;
        // Work of its own takes another time in each run, so only each call's value is the same.
        const known = trace.findIndex((one) => one.startsWith(`${node.name} =`));
        const before = (trace[hasOrder ? place++ : known < 0 ? trace.length : known] ??= now);
        this.must(now === before, `A replay saw ${now}, where an earlier run saw ${before}.`);
      },
      work: async (node, signal) => {
        if (!loaded.isDead) this.checkMayWork(node, loaded, signal);
        const working = { name: node.name, loaded, signal };
        this.working.add(working);
        return this.work(node).finally(() => this.working.delete(working));
      },
      undo: async ({ name, is, timeoutMs }, result) => {
        if (loaded.isDead) return;
        const stored = this.entries('step', name).at(-1)?.value;
        const isSame = JSON.stringify(result) === JSON.stringify(stored);
        // The result of a loser's step may be on its way to the log.
        const isRight = isSame || (!stored && (is === 'transaction' || !loaded.isUndoing));
        this.must(isRight, `The undo of ${name} got another result than its step's.`);
        this.must(this.entries('undone', name).length === 0, `The undo of ${name} was repeated.`);
        const isEarly = [...this.working].some((one) => one.name === name && !one.loaded.isDead);
        // A transaction that is stopped does not wait for its function, whose writes are refused.
        this.must(
          !isEarly || is === 'transaction',
          `The undo of ${name} began with its step in flight.`,
        );
        this.undone.push(name);
        await time.sleep(random.below(timeoutMs ? 1 : 4));
      },
    };
  }

  private checkMayWork(node: Program, loaded: Loaded, signal: AbortSignal) {
    const { name } = node;
    const { log } = this.world.task;
    if (signal.aborted) return;
    const at = log.findLastIndex((entry) => entry.kind === 'step' && entry.name === name);
    const isForgotten = log.slice(at).some(({ forget }) => forget?.includes(name));
    // The entry that forgets it may be on its way to the log.
    const mayRepeat = log[at]?.error && (isForgotten || this.isInStep(node));
    this.must(at < 0 || mayRepeat, `The stored step ${name} was repeated.`);
    this.must(!loaded.isUndoing, `The step ${name} began in a replay for undos.`);
    this.must(
      !node.hasUndo || this.entries('owed', name).length === 1,
      `${name} began before its undo was owed.`,
    );
    const isTwice = [...this.working].some(
      (one) => one.name === name && one.loaded === loaded && !one.signal.aborted,
    );
    this.must(!isTwice, `The step ${name} is in flight twice.`);
  }

  private checkEnd() {
    for (const { error } of this.entries('ended'))
      this.must(
        !error || error.code === 'INTERRUPTED' || EXPECTED.test(error.message),
        `The task failed: ${error?.message}`,
      );
    const { log } = this.world.task;
    const after = log.slice(log.findLastIndex(({ kind }) => kind === 'ended') + 1);
    this.must(
      !after.some(({ status, artifact }) => status ?? artifact),
      'Callers saw something after the end.',
    );
  }

  private checkSignals() {
    const { task, signals } = this.world;
    const taken = this.entries('resolved').filter(({ value }) => typeof value === 'string');
    for (const { body } of signals) {
      const places = [
        ...taken.filter(({ value }) => value === body),
        ...task.posts.filter((post) => post.body === body),
      ];
      this.must(places.length === 1, `${body} is in ${places.length} places.`);
    }
    for (const [node] of this.around) {
      const entry = taken.find(({ name }) => name === node.name);
      if (!entry) continue;
      const place = signals.findIndex(({ body }) => body === entry.value);
      const earlier = taken.slice(0, taken.indexOf(entry)).map(({ value }) => value);
      const skipped = signals
        .slice(0, place)
        .filter(({ topic, body }) => topic === signals[place].topic && !earlier.includes(body))
        .filter(({ body }) => !node.isPicky || !isRefused(body));
      this.must(
        skipped.length === 0,
        `${node.name} took ${entry.value} before ${skipped[0]?.body}.`,
      );
      this.must(
        !this.hasLost(node) || this.isInStep(node) || this.seen.has(node.name),
        `The loser ${node.name} swallowed ${entry.value}.`,
      );
    }
  }

  private messagesRead() {
    return this.entries('resolved').flatMap(({ name, messages = [] }) =>
      messages.map(({ postedAs: id }) => ({ id, name })),
    );
  }

  /** Each message is read once, in order, by a wait that the skill hears from, or is still in the inbox. */
  private checkMessages() {
    const { task, messages } = this.world;
    const read = this.messagesRead();
    const unread = task.posts.filter(({ topic }) => topic === 'message');
    const found = [...read.map(({ id }) => id), ...unread.map(({ body }) => body.postedAs)];
    this.must(found.join() === messages.join(), `The messages are found as ${found.join()}.`);
    for (const [node] of this.around) {
      const own = read.find(({ name }) => name === node.name);
      this.must(
        !own || !this.hasLost(node) || this.isInStep(node) || this.seen.has(node.name),
        `The loser ${node.name} swallowed ${own?.id}.`,
      );
    }
    // A read must not hide a question from the caller, who could then never answer it.
    let isAsking = false;
    for (const { kind, status, messages: got, standing } of task.log) {
      if (got) this.must(isAsking ? standing && !status : status, 'A read has the wrong status.');
      if (status) isAsking = kind === 'suspended';
    }
  }

  /** A child is made again only once it has been canceled, and none outlives what it was made for. */
  private checkChildren() {
    const { children, state } = this.world.task;
    const endOf = (child) => child.log.at(-1).status?.state;
    for (const [node] of this.around) {
      const made = [...children.values()].filter(({ name }) => name === node.name);
      const areCanceled = made.slice(0, -1).every((one) => endOf(one) === 'TASK_STATE_CANCELED');
      this.must(areCanceled, `${node.name} made ${made.length} children.`);
      const last = made.at(-1);
      const isOpen = last && last.log.at(-1).kind !== 'ended';
      const mayStay = state === 'TASK_STATE_FAILED' && last?.isSuspended;
      this.must(!isOpen || mayStay, `The child of ${node.name} goes on.`);
    }
  }

  private checkTransactions() {
    const { ledger } = this.world.task;
    this.must(
      new Set(ledger).size === ledger.length,
      `A transaction committed twice: ${ledger.join()}`,
    );
    for (const [{ is, name, hasUndo }] of this.around) {
      if (is !== 'transaction') continue;
      const isCommitted = ledger.includes(name);
      const entry = this.entries('step', name).at(-1);
      // A later try that was cut off may have committed after a failure that was forgotten.
      const wasLast = entry?.error?.message.endsWith(`try ${this.tries.get(name)}.`);
      if (entry && (!entry.error || wasLast))
        this.must(isCommitted === !entry.error, `The log and the ledger disagree on ${name}.`);
      const isOwed = isCommitted && hasUndo && this.entries('undone', name).length > 0;
      this.must(
        ledger.includes(`undo ${name}`) === isOwed,
        `The ledger is wrong about the undo of ${name}.`,
      );
    }
  }

  private checkUndos() {
    const { state, undo, log } = this.world.task;
    const isCompleted = state === 'TASK_STATE_COMPLETED';
    const nodes = new Map([...this.around.keys()].map((node) => [node.name, node]));
    const owed = this.entries('owed').map(({ name }) => name);
    const due = owed.filter((name) => !isCompleted || this.hasLost(nodes.get(name)!));
    const logged = this.entries('undone').map(({ name }) => name);
    this.must(undo === null || undo === 'done', `The task's undos are left ${undo}.`);
    this.must(
      sorted(logged).join() === sorted(due).join(),
      `Undone were ${logged.join()}, and owed ${due.join()}.`,
    );
    const afterEnd = log.slice(log.findLastIndex(({ kind }) => kind === 'ended'));
    const last = afterEnd.filter(({ kind }) => kind === 'undone').map(({ name }) => name);
    const newestFirst = owed.filter((name) => last.includes(name)).reverse();
    this.must(last.join() === newestFirst.join(), `The undos ran as ${last.join()}.`);
    for (const name of logged.filter((one) => nodes.get(one)!.is !== 'transaction'))
      this.must(this.undone.includes(name), `The undo of ${name} is logged, and did not run.`);
  }

  /** A task completes only once the steps that it did not await have succeeded. */
  private checkIgnored() {
    if (this.world.task.state !== 'TASK_STATE_COMPLETED') return;
    for (const [node, around] of this.around) {
      const isLeftBehind = around.some(({ is }) => ['nest', 'loop', 'race', 'timed'].includes(is));
      if (!node.isIgnored || !this.seen.has(node.name) || isLeftBehind) continue;
      const entry = this.entries('step', node.name).at(-1);
      this.must(entry && !entry.error, `The task completed without ${node.name}.`);
    }
  }
}
