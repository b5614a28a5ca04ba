import type { AgentCard } from '../../protocol/card.js';
import type { VerifySignatureOptions } from '../../protocol/index.js';
import type { MessageReceipt } from '../../protocol/receipts.js';
import { isSettled } from '../../protocol/task-state.js';
import { Connector } from '../connector.js';
import type { A2AClientOptions, CallOptions } from '../options.js';
import { toSettings } from '../settings.js';
import type { Connection } from '../transport/connection.js';
import { outageWaiter } from '../transport/outage.js';
import { eitherSignal } from '../transport/retry.js';
import { readTurn } from './read-turn.js';
import { toRemoteStream } from './remote-stream.js';
import { toTool, type RemoteTool } from './remote-tool.js';
import { toReceipt } from './result.js';
import { RunMemory } from './run-memory.js';
import { steerTask } from './steer.js';
import { cancelTurn, peekTurn, resumeTurn, startTurn, waitTurn, type Turn } from './turns.js';
import type {
  RemoteCallOptions,
  RemoteHandle,
  RemoteInput,
  RemoteReceipt,
  RemoteResult,
  RemoteStream,
  RemoteStreamEvent,
} from './types.js';

/** Makes a call's turn. `handle` finds the task that the call's options name. */
type Begin = (agent: Connection, handle: () => RemoteHandle) => Turn;

/** Options of {@link RemoteAgent.asTool}. */
export interface RemoteToolOptions {
  /** The tool's name. By default it is made from the card's. */
  name?: string;
  /** A skill's run. Each call then goes through `run.delegate`, and is durable. */
  run?: { delegate(name: string, remote: RemoteAgent, input: string): Promise<RemoteResult> };
}

/**
 * Any A2A agent, called like a function that may ask a question back.
 *
 * @example
 * const booking = new RemoteAgent({ url: 'https://booking.example.com' });
 * const { finishReason, handle } = await booking.generate('Book a flight to Paris');
 * if (finishReason === 'suspended') await booking.resumeGenerate({ approved: true }, { handle });
 */
export class RemoteAgent {
  private connector: Connector;
  private runs = new RunMemory();

  constructor(options: A2AClientOptions) {
    this.connector = new Connector(toSettings(options));
  }

  /** @internal */
  get url(): string {
    return String(this.connector.settings.url);
  }

  /** @internal */
  get checksSignatures(): boolean {
    return this.connector.checksSignatures;
  }

  /** The agent's card, cached as its HTTP headers allow. It may be one that is unsigned. */
  getAgentCard(options: CallOptions = {}): Promise<AgentCard> {
    return this.connector.card(options.abortSignal);
  }

  /**
   * The card, if it is one by which the agent would be called. Throws as a call would.
   * @internal
   */
  async getCallableCard(options: CallOptions = {}): Promise<AgentCard> {
    return structuredClone((await this.connector.connect(options.abortSignal)).card);
  }

  /** A copy whose card must pass this policy as well as its own. The two share their run ids. */
  withPolicy(verifySignature: VerifySignatureOptions): RemoteAgent {
    const copy = new RemoteAgent({ url: this.connector.settings.url });
    copy.connector = this.connector.withPolicy(verifySignature);
    copy.runs = this.runs;
    return copy;
  }

  /** Starts a task and waits until it pauses or ends. Check the result's `finishReason`. */
  generate(input: RemoteInput, options: RemoteCallOptions = {}): Promise<RemoteResult> {
    return this.finish(options, (agent) => startTurn(agent, input, options, 'result'));
  }

  /** Starts a task and streams its output. An agent that cannot stream gives it all at once. */
  stream(input: RemoteInput, options: RemoteCallOptions = {}): Promise<RemoteStream> {
    return this.watch(options, (agent) => startTurn(agent, input, options, 'stream'));
  }

  /**
   * Answers a paused task with text, parts or any JSON, and waits until it pauses again or ends.
   * With `undefined`, or if the question is no longer open, it only follows the task.
   */
  resumeGenerate(answer: unknown, options: RemoteCallOptions): Promise<RemoteResult> {
    return this.finish(options, (agent, handle) =>
      resumeTurn(agent, answer, handle(), options, 'result'),
    );
  }

  /** Like `resumeGenerate`. It streams what follows the answer or, if it sends none, all output. */
  resumeStream(answer: unknown, options: RemoteCallOptions): Promise<RemoteStream> {
    return this.watch(options, (agent, handle) =>
      resumeTurn(agent, answer, handle(), options, 'stream'),
    );
  }

  /**
   * Sends a message to a task that is at work, and resolves once the agent has stored it. It never
   * answers a question. The task's result has `receipts`, which say what became of it.
   *
   * @example
   * await claims.steer('The bike was locked', { handle });
   */
  async steer(input: RemoteInput, options: RemoteCallOptions): Promise<MessageReceipt> {
    const agent = await this.connector.connect(options.abortSignal);
    return steerTask(agent, input, this.runs.find(options, agent.callerKey), options);
  }

  /**
   * Waits until the task has left the pause that the handle names, and has paused anew or ended.
   * It sends nothing: use it for an approval, or for a question that somebody else answers. It
   * outlasts an outage of any length, so its only limit is the `abortSignal`.
   */
  async wait(options: RemoteCallOptions): Promise<RemoteResult> {
    // Options that name no task throw now, and not after an outage.
    if (options.handle || options.runId === undefined) this.runs.find(options, '');
    const { settings } = this.connector;
    const waitOut = outageWaiter(settings, eitherSignal(settings.abortSignal, options.abortSignal));
    let agent: Connection | undefined;
    while (!agent) agent = await this.connector.connect(options.abortSignal).catch(waitOut);
    return this.read(agent, waitTurn(agent, this.runs.find(options, agent.callerKey)), options);
  }

  /**
   * Reads the task once: its result if it is paused, at whichever pause, or has ended.
   * @internal
   */
  async peek(options: RemoteCallOptions): Promise<RemoteResult | undefined> {
    const result = await this.finish(options, (agent, handle) => peekTurn(agent, handle()));
    return result.task && isSettled(result.task.status.state) ? result : undefined;
  }

  /**
   * Starts a task, and does not wait for it.
   * @internal
   */
  dispatch(input: RemoteInput, options: RemoteCallOptions = {}): Promise<RemoteReceipt> {
    return this.finish(options, (agent) => startTurn(agent, input, options, 'receipt')).then(
      toReceipt,
    );
  }

  /**
   * Answers as `resumeGenerate` does, and does not wait. Some agents go on showing the answered
   * pause for a moment, which `isAtPause` tells from a new one.
   * @internal
   */
  async dispatchAnswer(answer: unknown, options: RemoteCallOptions): Promise<RemoteReceipt> {
    return toReceipt(
      await this.finish(options, (agent, handle) =>
        resumeTurn(agent, answer, handle(), options, 'receipt'),
      ),
    );
  }

  /** Cancels a task. One that has already ended throws `TASK_NOT_CANCELABLE`. */
  cancel(options: RemoteCallOptions): Promise<RemoteResult> {
    return this.finish(options, (agent, handle) => cancelTurn(agent, handle(), options));
  }

  /**
   * Describes the agent from its card, so that a model can call it.
   *
   * @example
   * await generateText({ model, prompt, tools: { booking: await booking.asTool({ run }) } });
   */
  async asTool({ name, run }: RemoteToolOptions = {}): Promise<RemoteTool> {
    return toTool(await this.getCallableCard(), name, (message, stepName, abortSignal) =>
      run ? run.delegate(stepName(), this, message) : this.generate(message, { abortSignal }),
    );
  }

  private async finish(options: RemoteCallOptions, begin: Begin): Promise<RemoteResult> {
    const agent = await this.connector.connect(options.abortSignal);
    const turn = begin(agent, () => this.runs.find(options, agent.callerKey));
    return this.read(agent, turn, options);
  }

  private async watch(options: RemoteCallOptions, begin: Begin): Promise<RemoteStream> {
    const abandoned = new AbortController();
    const agent = await this.connector.connect(eitherSignal(options.abortSignal, abandoned.signal));
    const turn = begin(agent, () => this.runs.find(options, agent.callerKey));
    return toRemoteStream(
      (emit) => this.read(agent, turn, options, emit),
      () => abandoned.abort(),
    );
  }

  private async read(
    agent: Connection,
    turn: Turn,
    options: RemoteCallOptions,
    onEvent?: (event: RemoteStreamEvent) => void,
  ): Promise<RemoteResult> {
    const run = this.runs.nameOf(options, agent.callerKey);
    const result = await readTurn(agent, turn, run.runId, {
      onEvent,
      onTask: async (handle) => {
        this.runs.set(run, handle, true);
        await options.onTask?.(handle);
      },
    });
    this.runs.set(run, result.handle, result.finishReason === 'suspended');
    return result;
  }
}
