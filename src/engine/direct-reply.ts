import { randomUUID } from 'node:crypto';
import type { SkillDefinition } from '../agents/definitions.js';
import type { Caller } from '../api/caller.js';
import { deferred } from '../lib/deferred.js';
import { KeptContext } from '../lib/kept-context.js';
import { masked } from '../lib/masked.js';
import { isForCaller, toStoredError } from '../lib/stored-error.js';
import { RunAbortedError, TaskFailedError, type AbortCause } from '../api/skill-errors.js';
import type { ArtifactInput, ConversationTurn, SkillRun } from '../api/skill-run.js';
import { unavailable } from '../lib/unavailable.js';
import { A2AError } from '../protocol/errors.js';
import type { Message, Part } from '../protocol/model.js';
import { BaseRun, type Opening } from './base-run.js';
import { Closers } from './closers.js';
import { forEachChunk, isChunks } from './output/chunks.js';
import { outputTooLarge } from './machine/journal.js';
import { partOf, toArtifact } from './output/parts.js';

interface DirectRequest extends Opening {
  input: unknown;
  /** The caller's earlier turns in a context. */
  conversation(contextId: string): Promise<ConversationTurn[]>;
  /** The largest size of the reply. */
  maxBytes: number;
  /** Aborts when a shutdown's grace period is over. */
  overdue: AbortSignal;
  onHangUp?(listener: () => void): void;
  /** Calls `work` in the skill's own async context. */
  inOwnContext(work: () => Promise<Part[]>): Promise<Part[]>;
}

/** Runs a `reply: 'message'` skill. There is no task, and nothing is written. */
export async function replyDirectly(
  skill: SkillDefinition,
  request: DirectRequest,
): Promise<Message> {
  const { caller, message, input, maxBytes, overdue } = request;
  const aborter = new AbortController();
  const context = new KeptContext();
  const closers = new Closers(context);
  const run = new DirectRun(request, aborter.signal, closers, (contextId) =>
    request.conversation(contextId),
  );
  const stopped = deferred<never>();
  let isOver = false;
  const stop = (cause: AbortCause, error: Error): void => {
    stopped.reject(error);
    context.run(() => aborter.abort(new RunAbortedError(cause)));
  };
  const { timeoutMs } = skill.options;
  const timeOut = (): void =>
    stop('timeout', new TaskFailedError(`The skill timed out after ${timeoutMs} ms.`));
  const shutDown = (): void => stop('shutdown', unavailable('This replica is shutting down.'));
  const timer = timeoutMs && setTimeout(timeOut, timeoutMs);
  overdue.addEventListener('abort', shutDown);
  request.onHangUp?.(() => isOver || stop('canceled', new TaskFailedError('The caller has gone.')));
  try {
    const reply = request.inOwnContext(async () => {
      aborter.signal.throwIfAborted();
      context.keep();
      const result = skill.handler({ caller, user: caller, message, input, run, headers: {} });
      return Promise.race([stopped.promise, run.partsWith(result, maxBytes)]);
    });
    const parts = await Promise.race([stopped.promise, reply]);
    return { messageId: randomUUID(), role: 'ROLE_AGENT', contextId: run.contextId, parts };
  } catch (thrown) {
    const error = toStoredError(thrown);
    // 400, so that a client does not take the skill's refusal for a fault that a retry may cure.
    throw isForCaller(error)
      ? new A2AError('INTERNAL_ERROR', error.message, { status: 400 })
      : masked(thrown);
  } finally {
    isOver = true;
    overdue.removeEventListener('abort', shutDown);
    clearTimeout(timer);
    closers.close();
  }
}

class DirectRun extends BaseRun implements SkillRun {
  readonly taskId: string = '';
  readonly contextId: string = this.message.contextId ?? randomUUID();
  readonly attempt: number = 1;
  readonly lastMessage: Message = this.message;
  readonly answeredBy: Caller = this.caller;
  private readonly parts: Part[] = [];
  readonly #closers: Closers;

  constructor(
    opening: Opening,
    readonly signal: AbortSignal,
    closers: Closers,
    private readonly turnsIn: (contextId: string) => Promise<ConversationTurn[]>,
  ) {
    super(opening);
    this.#closers = closers;
  }

  readonly step = needsTask('step');
  readonly transaction = needsTask('transaction');
  readonly sleep = needsTask('sleep');
  readonly waitForSignal = needsTask('waitForSignal');
  readonly nextMessage = needsTask('nextMessage');
  readonly takeMessages = needsTask('takeMessages');
  readonly race = needsTask('race');
  readonly loop = needsTask('loop');
  readonly patched = needsTask('patched');
  readonly label = needsTask('label');
  readonly suspend = needsTask('suspend');
  readonly requireAuth = needsTask('requireAuth');
  readonly approval = needsTask('approval');
  readonly stream = needsTask('stream');
  readonly delegate = needsTask('delegate');

  conversation(): Promise<ConversationTurn[]> {
    return this.turnsIn(this.contextId);
  }

  onClose(fn: () => unknown): void {
    this.#closers.add(fn);
  }

  async progress(): Promise<void> {}

  async artifact(artifact: ArtifactInput): Promise<void> {
    this.parts.push(...toArtifact(artifact).parts);
  }

  /** The reply: the parts of any artifacts, then the result, with a stream gathered into one text. */
  async partsWith(pending: Promise<unknown>, maxBytes: number): Promise<Part[]> {
    let bytes = 0;
    const count = (text: string): string => {
      if ((bytes += Buffer.byteLength(text)) <= maxBytes) return text;
      throw outputTooLarge(maxBytes);
    };
    let result = await pending;
    if (isChunks(result)) {
      let text = '';
      await forEachChunk(result, this.signal, (chunk) => void (text += count(chunk)));
      result = text;
      bytes = 0;
    }
    const parts = this.parts.concat(partOf(result) ?? []);
    count(JSON.stringify(parts));
    return parts.length > 0 ? parts : [{ text: '' }];
  }
}

function needsTask(method: string): () => Promise<never> {
  return () =>
    Promise.reject(
      new Error(`run.${method}() needs a task. Remove "reply: 'message'" from the skill.`),
    );
}
