import type { SkillOptions } from '../agents/skill.decorator.js';
import type { OpenedEntry } from '../log/entries.js';
import { Patches } from './calls/patches.js';
import { Undos } from './calls/undos.js';
import { Closers } from './closers.js';
import { Delegations } from './delegation/delegations.js';
import { KeptConversations } from './delegation/kept-conversations.js';
import type { Driver } from './driver.js';
import type { OpenQuestions } from './open-questions.js';
import { Output } from './output/output.js';

/** What serves a skill's calls in one run, beside the driver. Each is made on first use. */
export class RunParts {
  private readonly made: {
    output?: Output;
    undos?: Undos;
    patches?: Patches;
    delegations?: Delegations;
  } = {};
  readonly closers: Closers;
  /** The open questions and approvals. It is unset until the skill asks its first. */
  questions: OpenQuestions | undefined;

  constructor(
    readonly driver: Driver,
    readonly opened: OpenedEntry,
    readonly options: SkillOptions,
    private readonly agentId: string,
  ) {
    this.closers = new Closers(driver.context);
  }

  get output(): Output {
    return (this.made.output ??= new Output(this.driver));
  }

  get undos(): Undos {
    return (this.made.undos ??= new Undos(this.driver));
  }

  get patches(): Patches {
    return (this.made.patches ??= new Patches(this.driver));
  }

  get delegations(): Delegations {
    const { driver, output, opened, options } = this;
    return (this.made.delegations ??= new Delegations(
      driver,
      output.streams,
      new KeptConversations(driver, this.agentId),
      opened.parent,
      options.concurrency !== undefined,
    ));
  }
}
