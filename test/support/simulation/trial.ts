import { print, walk, type Program } from './programs.js';
import { World, type Fault, type Loaded } from './world.js';

/** One play of a program, which collects the rules that it breaks. */
export abstract class Trial {
  protected readonly world: World;
  protected readonly around: Map<Program, Program[]>;
  /** How often each effect has been tried. */
  protected readonly tries = new Map<string, number>();

  constructor(
    protected readonly program: Program,
    protected readonly seed: number,
    protected readonly faults: Fault[],
  ) {
    this.around = new Map(walk(program));
    const skill = (run, loaded) => this.skill(run, loaded);
    const options = {
      messages: true,
      ...[{ concurrency: { limit: 1 } }, { onCrash: 'fail' }][seed % 7],
    };
    this.world = new World({
      seed,
      faults,
      skill,
      options,
      longestRunMs: 90_000,
      beforeLoad: () => this.beforeLoad(),
    });
  }

  protected abstract skill(run, loaded: Loaded): Promise<unknown>;
  protected abstract checkAtEnd(): void;
  protected async beforeLoad() {}
  protected describe() {
    return print(this.program);
  }

  /** Throws at the first rule that is broken. Resolves to the log. */
  async check(): Promise<any[]> {
    const { task, problems } = await this.world.play();
    if (problems.length === 0) this.checkAtEnd();
    if (problems.length === 0) return task.log;
    const lines = task.log.map((entry, index) => {
      const { kind, name, wait, suspension, key, value, error, cause, message, messages, forget } =
        entry;
      const subject = name ?? wait?.name ?? suspension?.name;
      const read = messages?.map(({ postedAs }) => postedAs);
      const details = [
        kind === 'raced' ? key : cause,
        JSON.stringify(value ?? read),
        error?.message,
      ];
      const more = [kind === 'blocked' && message, forget?.length > 0 && `forgets ${forget}`];
      return [index + 1, kind, subject, ...details, ...more].filter(Boolean).join(' ');
    });
    const heading = `${problems[0]}\nENGINE_SEED=${this.seed} ENGINE_RUNS=1, with ${JSON.stringify(this.faults)}`;
    throw new Error([heading, this.describe(), lines.join('\n')].join('\n\n'));
  }

  protected must(holds: unknown, problem: string) {
    if (!holds) this.world.problems.push(problem);
  }

  protected entries(kind: string, name?: string) {
    return this.world.task.log.filter(
      (entry) => entry.kind === kind && (!name || entry.name === name),
    );
  }

  /** Takes time, may fail, and gives a value that no other try gives. */
  protected async work({ name, effect, failures }: Program) {
    const tries = (this.tries.get(effect) ?? 0) + 1;
    this.tries.set(effect, tries);
    await this.world.time.sleep(this.world.random.pick([0, 1, 3, 10, 40]));
    if (tries <= failures) throw new Error(`${name} failed in try ${tries}.`);
    return `${name} try ${tries}`;
  }

  protected lookUp = () => this.world.time.sleep(this.world.random.pick([0, 2, 30, 1500]));
}
