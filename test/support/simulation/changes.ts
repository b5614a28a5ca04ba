import { stepAround } from '../../../src/log/reachable.js';
import { Replay } from '../../../src/log/replay.js';
import { interpret, type Probe } from './interpreter.js';
import { generate, print, walk, type Program } from './programs.js';
import { Random } from './random.js';
import { Trial } from './trial.js';
import type { Loaded } from './world.js';

const NAMED = [
  'step',
  'transaction',
  'nest',
  'child',
  'question',
  'signal',
  'message',
  'take',
  'sleep',
  'race',
];

/** Each makes its change to a node, if that is one which can have it. */
const CHANGES: Record<string, (node: Program, random: Random) => unknown> = {
  rename: (node) => NAMED.includes(node.is) && (node.key = `${node.key ?? node.name} renamed`),
  remove: (node, random) =>
    node.is === 'sequence' && node.parts!.splice(random.below(node.parts!.length), 1),
  add: (node, random) =>
    node.is === 'sequence' &&
    node.parts!.splice(random.below(node.parts!.length), 0, {
      is: 'step',
      name: 'added',
      effect: 'added',
    }),
  reorder: (node) => node.is === 'sequence' && node.parts!.reverse(),
  prompt: (node) => node.is === 'question' && (node.prompt += '?'),
  payload: (node) => node.is === 'question' && (node.payload = 9000),
  condition: (node) => node.is === 'either' && ((node.isFirst = false), true),
};

/**
 * Plays the skill of this seed with a deploy after each entry of its log, which changes one node.
 * Throws at the first play that breaks a rule. Resolves to how many plays were blocked.
 */
export async function checkChanges(seed: number): Promise<number> {
  const random = new Random(seed);
  const program = generate(random, 2 + (seed % 7));
  const { length } = await new ChangedSkill(program, program, seed, Infinity).check();
  let blocked = 0;
  for (let at = 2; at < length; at++) {
    const log = await new ChangedSkill(program, changed(program, random), seed, at).check();
    if (log.some(({ kind }) => kind === 'blocked')) blocked++;
  }
  return blocked;
}

function changed(program: Program, random: Random): Program {
  const copy = structuredClone(program);
  const nodes = [...walk(copy)].map(([node]) => node);
  for (;;) {
    const change = CHANGES[random.pick(Object.keys(CHANGES))];
    // Most changes fit few nodes, so each gets some tries at finding one.
    for (let tries = 0; tries < 8; tries++) if (change(random.pick(nodes), random)) return copy;
  }
}

/**
 * No stored effect runs again under another name, and no answer goes to a question that differs. And a
 * check before each run gives the verdict that the run then does.
 */
class ChangedSkill extends Trial {
  /** The value that each effect's latest successful try gave. */
  private readonly values = new Map<string, unknown[]>();
  private readonly verdicts: { at: number; problem: unknown }[] = [];

  constructor(
    before: Program,
    private readonly after: Program,
    seed: number,
    private readonly deployAt: number,
  ) {
    super(before, seed, [{ is: seed % 2 ? 'crash' : 'shutdown', at: deployAt }]);
  }

  protected override describe() {
    return `${print(this.program)}\n\nis changed to\n\n${print(this.after)}`;
  }

  protected skill(run, loaded: Loaded) {
    const isDeployed = this.world.task.log.length > this.deployAt;
    return interpret(isDeployed ? this.after : this.program, run, this.probe(loaded));
  }

  protected override async beforeLoad() {
    const { world } = this;
    const at = world.task.log.length;
    if (at <= this.deployAt || world.task.hasEnded) return;
    const problem = await world.verdict();
    if (world.task.log.length === at) this.verdicts.push({ at, problem });
  }

  private checkVerdicts() {
    for (const { at, problem } of this.verdicts) {
      const later = this.world.task.log.slice(at + 1);
      const end = later.findIndex(({ kind }) => kind === 'claimed');
      const run = end < 0 ? later : later.slice(0, end);
      // The deploy itself may have cut the run off.
      if (run.some(({ kind }) => kind === 'interrupted')) continue;
      const blocked = run.find(({ kind }) => kind === 'blocked');
      const stops =
        blocked ??
        run.find(({ kind, error }) => kind === 'stumbled' || error?.code === 'INTERRUPTED');
      this.must(!problem || stops, `The check named a task that went on, after ${at} entries.`);
      const isExcused = blocked?.calls.stored.every(({ name }) => this.isInStep(name));
      this.must(
        problem || !blocked || isExcused,
        `The check passed a task that blocked, after ${at} entries.`,
      );
    }
  }

  private isInStep(name: string) {
    const scope = new Replay(this.world.task.log).calls.get(name)?.scope;
    return stepAround(scope) !== undefined;
  }

  protected checkAtEnd() {
    this.checkVerdicts();
    const live = [...this.world.task.children.values()].filter(
      ({ log }) => log.at(-1).status?.state !== 'TASK_STATE_CANCELED',
    );
    const inputs = live.map(({ input }) => input);
    this.must(
      new Set(inputs).size === inputs.length || this.hasForgotten(),
      'A child was made twice.',
    );
    for (const { error } of this.entries('ended'))
      this.must(!/differs|has changed/.test(error?.message), 'A deploy failed the task.');
  }

  /** What was logged after an outcome that a retry forgot need not be reached, and so is not checked. */
  private hasForgotten() {
    return this.world.task.log.some(({ kind, forget }) => kind !== 'ended' && forget?.length > 0);
  }

  private probe(loaded: Loaded): Probe {
    return {
      lookUp: this.lookUp,
      undo: async () => {},
      saw: ({ is, name, prompt, payload }, what: any) => {
        if (is !== 'question' || typeof what !== 'string' || loaded.isUndoing) return;
        const isOwn = what.includes(JSON.stringify([prompt, payload]));
        this.must(isOwn || this.isInLoser(name), `${name} was given the ${what}.`);
      },
      work: async (node) => {
        const stored = JSON.stringify(this.entries('step').map(({ value }) => value));
        const earlier = this.values.get(node.effect) ?? [];
        const isRepeat = earlier.some((value) => stored.includes(JSON.stringify(value)));
        this.must(
          !isRepeat || loaded.isDead || this.hasForgotten(),
          `The stored effect ${node.effect} ran again.`,
        );
        const value = await this.work(node);
        this.values.set(node.effect, [...earlier, value]);
        return value;
      },
    };
  }

  private isInLoser(name: string) {
    const asked = this.entries('suspended').find(({ suspension }) => suspension.name === name);
    return asked?.scope.some(([race, key]) =>
      this.entries('raced', race).some((decision) => decision.key !== key),
    );
  }
}
