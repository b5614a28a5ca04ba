import { randomUUID } from 'node:crypto';
import { isSchema, jsonSchemaOf } from '../../agents/schema.js';
import { isScopeList } from '../../api/caller.js';
import type { SuspendOptions } from '../../api/run-options.js';
import { asStored } from '../../lib/as-stored.js';
import { MisuseError } from '../../lib/misuse-error.js';
import { asJson } from '../../lib/stored-value.js';
import { asksOf, promptAfter } from '../../log/asks.js';
import type { Answer, AnsweredEntry, SentMessage, Suspension } from '../../log/entries.js';
import { statusNow, statusSaying } from '../../log/status.js';
import { expiryOf } from '../../log/stored-calls.js';
import type { SuspensionData } from '../../protocol/extensions.js';
import type { JsonObject } from '../../protocol/model.js';
import { refusalMetadata } from '../../protocol/refusals.js';
import type { Post } from '../../store/inbox.repository.js';
import type { Driver } from '../driver.js';
import type { WaitKind } from '../machine/state.js';
import { readAnswer, withoutValues } from './answers.js';
import { checkDuration, timeAfter } from './deadline.js';
import { resolved, type Wait } from './wait.js';

export const QUESTION: WaitKind = { noun: 'question', title: 'Question' };

export interface QuestionOptions extends SuspendOptions {
  name: string;
  state: 'TASK_STATE_INPUT_REQUIRED' | 'TASK_STATE_AUTH_REQUIRED';
  /**
   * Set if the question is another agent's. This is shown in place of `schema`, and that agent
   * checks the answer.
   */
  resumeSchema?: JsonObject;
  /** Why that agent refused the last answer. Its prompt already says so. */
  refusedBelow?: string;
  /** That agent demands `approverScopes` for the answer. A remote agent does not say which. */
  isForApproversBelow?: boolean;
}

export interface AcceptedAnswer extends SentMessage {
  value: unknown;
}

/**
 * A question to the caller. It is logged only when it is shown, which is when its deadline begins.
 * Its schema lives in the skill, so an answer is logged first, and checked when it is read.
 */
export function question(driver: Driver, options: QuestionOptions): Wait<AcceptedAnswer> {
  checkQuestion(options);
  const { name, state, prompt, schema, resumeSchema, approverScopes, expiresInMs } = options;
  const payload = asJson(options.payload ?? {}, `The payload of the question "${name}"`);
  const lastShown = (): Suspension => driver.log.calls.get(name)?.asked?.suspension as Suspension;
  /** Why the latest answer did not fit, until the question has been shown again. */
  let refusal: string | undefined;

  /**
   * A question that is shown again, after a refused answer or a block, keeps its id and its
   * deadline.
   */
  function suspensionToShow(): Suspension {
    if (refusal !== undefined) return { ...lastShown(), refusal };
    if (driver.log.waits.has(name)) return lastShown();
    const expiresAt =
      expiresInMs === undefined ? undefined : timeAfter(driver.host.clock.now(), expiresInMs);
    return { id: randomUUID(), name, approverScopes, expiresAt };
  }

  return {
    name,
    kind: 'question',
    pause: 'question',
    asks: driver.log.calls.get(name) && asksOf({ payload, prompt }),
    compare: options.compare,
    isInternal: resumeSchema !== undefined,
    judgesAnswer: resumeSchema === undefined,
    open: () =>
      (expiresInMs ?? Infinity) > 0
        ? { entries: [] }
        : resolved(name, { error: expiryOf('question', name) }),
    show() {
      const suspension = suspensionToShow();
      refusal = undefined;
      const data: SuspensionData = {
        suspendPayload: payload,
        resumeSchema: resumeSchema ?? (schema ? jsonSchemaOf(schema) : {}),
        suspensionId: suspension.id,
      };
      const text = promptAfter(suspension.refusal, prompt);
      const status = statusSaying(driver.task, state, { text }, { data });
      const reason = suspension.refusal ?? options.refusedBelow;
      if (status.message && reason !== undefined) status.message.metadata = refusalMetadata(reason);
      if (status.message && (suspension.approverScopes?.length || options.isForApproversBelow))
        status.message.metadata = { ...status.message.metadata, forApprovers: true };
      return { kind: 'suspended', status, suspension };
    },
    receive([first]) {
      const { id, body } = first as Post;
      const status = statusNow('TASK_STATE_WORKING');
      return { entries: [{ kind: 'answered', status, name, ...(body as Answer) }], taken: [id] };
    },
    expire: () => ({
      entries: [{ kind: 'expired', status: statusNow('TASK_STATE_WORKING'), name }],
    }),
    async read({ answer, verdict }) {
      const { message: logged, by } = answer as AnsweredEntry;
      // A copy, since the skill may change what it is given, and replies are made from the original.
      const message = asStored(logged) ?? (await driver.store.credential(lastShown().id));
      // Credentials are erased when a task fails, so after an operator's retry they are asked anew.
      if (!message) return 'again';
      const checked = await readAnswer(asStored(message), schema);
      if ('value' in checked) return { value: { value: checked.value, message, by: asStored(by) } };
      const problem = logged ? checked.problem : withoutValues(checked.problem, message);
      if (verdict === 'accepted') {
        return { differs: `has taken an answer that its schema now refuses (${problem})` };
      }
      refusal = problem;
      return 'again';
    },
  };
}

function checkQuestion({
  name,
  prompt,
  schema,
  approverScopes,
  expiresInMs,
  compare,
}: QuestionOptions): void {
  const refuse = (problem: string): never => {
    throw new MisuseError(`The question "${name}" ${problem}.`);
  };
  if (typeof prompt !== 'string') refuse('needs a "prompt"');
  if (schema && !isSchema(schema)) {
    refuse('has a "schema" that is neither a class-validator DTO nor a Standard Schema');
  }
  if (approverScopes && !isScopeList(approverScopes)) {
    refuse('needs "approverScopes" that are words with no spaces or quotes');
  }
  if (compare !== undefined && compare !== 'payload')
    refuse(`has a "compare" other than 'payload'`);
  if (expiresInMs !== undefined)
    checkDuration(`"expiresInMs" of the question "${name}"`, expiresInMs);
}
