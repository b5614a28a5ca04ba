import type { DelegateOptions } from '../../api/run-options.js';
import type { RemoteResult } from '../../client/remote/types.js';
import type { Asks, LogEntry } from '../../log/entries.js';
import { unusedAnswer, type Verdict } from '../../log/questions.js';
import { awaitsVerdict, type Delegation } from '../../log/stored-calls.js';
import { compact } from '../../protocol/json.js';
import type { Driver } from '../driver.js';
import type { Reply } from '../waits/question.js';
import type { Wait } from '../waits/wait.js';

/** The other task at its next pause or its end. */
export interface Turn extends RemoteResult {
  /** What a child's open question demands, beyond what its status shows. */
  asks?: { topic: string; approverScopes?: string[] };
}

/** Our caller's answer to the other task's question, which was put to them under this name. */
export interface PassedDown extends Reply {
  question: string;
}

/** One `run.delegate`, as either kind of agent needs to know it. */
export interface Request {
  name: string;
  options: DelegateOptions;
  asks: Asks;
}

/** A task that has failed, and who has asked to go on from there. */
export interface Failed {
  turn: Turn;
  by: 'operator' | 'step';
}

/** The agent that a delegation goes to: a remote one, or one of this app. */
export interface Delegate {
  /** Its first turn under this name: of a new task, or of one that has failed and can go on. */
  start(name: string, failed?: Failed): Promise<Turn>;
  /** Resolves when the task is no longer at this pause, whoever moved it. */
  movedOn(name: string, pause: Turn): Wait<void>;
  /** The turn after a pause. With no answer, the task has moved on by itself. */
  resume(name: string, pause: Turn, answer?: PassedDown): Promise<Turn>;
  /** What the log has of the task that it is now following. */
  stored(): Delegation | undefined;
}

/** Without the other task's history, where some servers keep the credentials that were passed down. */
export function toStored(result: Turn): Turn {
  const task = result.task && compact({ ...result.task, history: undefined, artifacts: undefined });
  return { ...result, task };
}

export function fromStored(value: unknown): Turn {
  const turn = value as Turn;
  return turn.task ? { ...turn, task: { ...turn.task, artifacts: turn.artifacts } } : turn;
}

/** Logs what the other agent made of an answer, unless that is already known. */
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
