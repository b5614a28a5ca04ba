import type { Type } from '@nestjs/common';
import type { AgentDefinition } from '../agents/definitions.js';
import type { SkillRun, TextChunks } from '../api/skill-run.js';
import { shownWith } from '../log/asks.js';
import type { Message } from '../protocol/model.js';
import { messagesGiven } from './calls/given-messages.js';
import { fullName } from './calls/names.js';
import type { Scope } from './machine/scope.js';
import type { StreamTarget } from './output/text-streams.js';
import type { RunParts } from './run-parts.js';
import { takeMessages } from './waits/message.js';
import { waitFor } from './waits/wait.js';

/** The key of a durable run's {@link RunHooks}. */
export const RUN_HOOKS = Symbol('RUN_HOOKS');

/** What `nest-a2a/ai` needs of a run beyond `SkillRun`, since it names steps for the skill. */
export class RunHooks {
  private latestGiven: Message[] = [];

  constructor(private readonly parts: RunParts) {}

  /** The name of the step or the round that the calling code is in, or `''`. */
  get scope(): string {
    return this.parts.driver.scope.unitName;
  }

  /** That step or round, and then those around it and the run. */
  private get units(): Scope[] {
    const units: Scope[] = [];
    let unit: Scope | undefined = this.parts.driver.scope.unit;
    for (; unit; unit = unit.parent?.unit) units.push(unit);
    return units;
  }

  /** Whether the calling code is inside a step that has called `nestNames`, as a model's tool does. */
  get isNested(): boolean {
    return this.units.some(
      ({ kind, namePrefix, parent }) => kind === 'try' && namePrefix !== parent?.namePrefix,
    );
  }

  /**
   * Prefixes the names that are given inside the present step with that step's name, so that two
   * steps can use the same inner names.
   */
  nestNames(): void {
    this.parts.driver.scope.namePrefix = `${this.scope}/`;
  }

  /** Counts a use of this key in the present try or round, and gives the count. */
  count(key: string): number {
    return this.parts.driver.scope.occurrence(key);
  }

  isStored(step: string): boolean {
    return this.parts.driver.log.calls.get(step)?.outcome !== undefined;
  }

  /** Whether the log has the call, finished or not. */
  hasCall(name: string): boolean {
    return this.parts.driver.log.calls.get(name) !== undefined;
  }

  /** The payload that the question of this name was shown with, if it has been asked. */
  payloadOf(question: string): unknown {
    const { driver } = this.parts;
    const asked = driver.log.calls.get(fullName(driver, question))?.asked;
    return asked && shownWith(asked).payload;
  }

  /** Whether the skill has `messages: true`. */
  get takesMessages(): boolean {
    return this.parts.options.messages === true;
  }

  /**
   * As `run.takeMessages`, but it does not demand `messages: true`. A replay then still gets its
   * stored messages after a deploy has removed that option.
   */
  takeMessages(name: string): Promise<Message[]> {
    const { driver } = this.parts;
    return waitFor(driver, takeMessages(driver, name));
  }

  /** The messages that the skill has read so far, by whichever call. */
  async messagesGiven(): Promise<Message[]> {
    const messages = await messagesGiven(this.parts.driver, this.takesMessages);
    this.latestGiven = messages;
    return messages;
  }

  /**
   * All the messages that a model's prompt may contain: those in the loaded log, and those of
   * finished rounds, which `messagesGiven` has fetched.
   */
  get messagesRead(): Message[] {
    const loaded = [...this.parts.driver.log.calls.all()].flatMap(
      ({ outcome }) => outcome?.messages?.map(({ message }) => message) ?? [],
    );
    return [...this.latestGiven, ...loaded];
  }

  get allowHosts(): readonly string[] {
    return this.parts.driver.host.allowHosts;
  }

  /** Streams into an artifact with no step of its own. The same key starts that artifact again. */
  stream(target: StreamTarget, chunks: TextChunks): Promise<void> {
    return this.parts.output.streams.stream(target, chunks);
  }

  /** Ends the run as if the skill had thrown this. */
  fail(error: unknown): void {
    this.parts.driver.fail(error);
  }

  agent(named: Type | string): AgentDefinition {
    return this.parts.driver.host.agents.named(named);
  }
}

export function hooksOf(run: SkillRun): RunHooks {
  const hooks = (run as { [RUN_HOOKS]?: RunHooks } | undefined)?.[RUN_HOOKS];
  if (hooks) return hooks;
  throw new TypeError(
    `This needs the run of a task, from @Run(), in a skill without "reply: 'message'".`,
  );
}
