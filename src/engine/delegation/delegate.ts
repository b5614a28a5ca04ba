import type { DelegateOptions } from '../../api/run-options.js';
import type { RemoteResult } from '../../client/remote/types.js';
import type { Asks, LogEntry } from '../../log/entries.js';
import { unusedAnswer, type Verdict } from '../../log/questions.js';
import { awaitsVerdict, type DelegatedTask } from '../../log/stored-calls.js';
import { compact } from '../../protocol/json.js';
import type { Driver } from '../driver.js';
import type { AcceptedAnswer } from '../waits/question.js';
import type { Wait } from '../waits/wait.js';

/** The other task at its next pause or its end. */
export interface DelegationTurn extends RemoteResult {
  /** What a child's open question demands, beyond what its status shows. */
  asks?: { topic: string; approverScopes?: string[] };
}

/**
 * Our caller's answer to a question of the other task. `question` is the name under which we asked
 * it.
 */
export interface PassedDown extends AcceptedAnswer {
  question: string;
}

/** The arguments of one `run.delegate` that both a child and a remote agent need. */
export interface DelegationRequest {
  name: string;
  options: DelegateOptions;
  asks: Asks;
}

/** A delegated task that has failed, and who has asked to try it again. */
export interface FailedDelegation {
  turn: DelegationTurn;
  by: 'operator' | 'step';
}

/** The agent that a delegation goes to: a remote one, or one of this app. */
export interface Delegate {
  /**
   * Starts the other task, or retries one that has `failed`, and resolves at its first pause or its
   * end.
   */
  start(name: string, failed?: FailedDelegation): Promise<DelegationTurn>;
  /** Resolves when the task is no longer at this pause, whoever moved it. */
  movedOn(name: string, pause: DelegationTurn): Wait<void>;
  /**
   * Passes the answer on, and resolves at the next pause or the end. With no answer, the task has
   * left the pause by itself.
   */
  resume(name: string, pause: DelegationTurn, answer?: PassedDown): Promise<DelegationTurn>;
  /** What our log has of the task that is now being followed. */
  stored(): DelegatedTask | undefined;
}

/**
 * A result as it is stored. The other task's history is left out, since some servers keep
 * credentials there. Its artifacts are left out because the result has them already.
 */
export function toStoredTurn(result: DelegationTurn): DelegationTurn {
  const task = result.task && compact({ ...result.task, history: undefined, artifacts: undefined });
  return { ...result, task };
}

export function fromStoredTurn(value: unknown): DelegationTurn {
  const turn = value as DelegationTurn;
  return turn.task ? { ...turn, task: { ...turn.task, artifacts: turn.artifacts } } : turn;
}

/** The entries that record the other agent's verdict on an answer, unless one is logged already. */
export function verdictEntries(
  { log, task }: Driver,
  name: string,
  verdict: Verdict | undefined,
): LogEntry[] {
  if (!verdict || !awaitsVerdict(log.calls.get(name))) return [];
  if (verdict.is === 'accepted') return [{ kind: 'accepted', name }];
  if (verdict.is === 'delivered') return [{ kind: 'accepted', name, unconfirmed: true }];
  if (verdict.is === 'unused') return unusedAnswer(log, task, name, verdict.reason);
  return [{ kind: 'unused', name, reason: verdict.reason, refused: true }];
}
