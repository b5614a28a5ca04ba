import { generateId, type UIMessage, type UIMessageChunk } from 'ai';
import { isJsonObject, parseJson } from '../../protocol/json.js';
import type { JsonObject, Part, TaskStatus } from '../../protocol/model.js';
import { dataOf, textOf } from '../../protocol/parts.js';
import { readYesOrNo } from '../../protocol/yes-or-no.js';

/** What it takes to answer a question. It travels as the approval's id, and so outlives the page. */
export interface QuestionRef {
  taskId: string;
  /** Differs each time that a question is asked, even the same one. */
  toolCallId: string;
  suspensionId?: string;
  /** What the question's schema asks for: `{ approved }`, another value, or nothing in particular. */
  wants: 'approval' | 'value' | 'anything';
  isSecret: boolean;
}

export interface ShownQuestion {
  ref: QuestionRef;
  prompt: string;
}

/** A question as a tool call. */
export interface ChatQuestion extends ShownQuestion {
  toolName: string;
  input: unknown;
}

/** What the user did with a question's buttons. */
export interface Answer {
  approved: boolean;
  reason?: string;
}

export interface OpenQuestion extends ShownQuestion {
  replyId: string;
  answer?: Answer;
}

/** The status's question. An `auth-required` that names none waits for other people. */
export function questionOf(taskId: string, status: TaskStatus): ChatQuestion | undefined {
  const parts = status.message?.parts ?? [];
  const { suspensionId, suspendPayload: payload, resumeSchema } = objectOf(dataOf(parts));
  const named = typeof suspensionId === 'string' ? suspensionId : undefined;
  const isSecret = status.state === 'TASK_STATE_AUTH_REQUIRED';
  if (isSecret ? !named : status.state !== 'TASK_STATE_INPUT_REQUIRED') return undefined;

  const prompt = textOf(parts, '\n');
  const schema = objectOf(resumeSchema);
  const toolCallId = status.message?.messageId || generateId();
  const ref = { taskId, toolCallId, suspensionId: named, wants: wantedBy(schema), isSecret };
  const call = objectOf(payload);
  return typeof call.tool === 'string' && 'input' in call && ref.wants === 'approval'
    ? { ref, prompt, toolName: call.tool, input: call.input }
    : { ref, prompt, toolName: 'question', input: { prompt, payload, schema } };
}

/** A tool call that waits for approval. */
export function chunksOf({ ref, prompt, toolName, input }: ChatQuestion): UIMessageChunk[] {
  const { toolCallId } = ref;
  return [
    { type: 'tool-input-available', toolCallId, toolName, input, title: prompt },
    requestChunk({ ref, prompt }),
  ];
}

/** Shows a question's buttons. */
export function requestChunk({ ref, prompt }: ShownQuestion): UIMessageChunk {
  const { toolCallId } = ref;
  return {
    type: 'tool-approval-request',
    toolCallId,
    approvalId: JSON.stringify(ref),
    reason: prompt,
  };
}

/** Closes a question's tool call as answered. */
export function answeredChunks(ref: QuestionRef, { approved, reason }: Answer): UIMessageChunk[] {
  const { toolCallId } = ref;
  return [
    { type: 'tool-approval-response', approvalId: JSON.stringify(ref), approved, reason },
    approved
      ? { type: 'tool-output-available', toolCallId, output: { approved } }
      : { type: 'tool-output-denied', toolCallId },
  ];
}

/** The questions on a page that are still open: with the user's answer, if that has yet to be sent. */
export function openQuestionsIn(messages: UIMessage[]): OpenQuestion[] {
  return messages.flatMap(({ id: replyId, parts }) =>
    parts.flatMap((part): OpenQuestion[] => {
      if (!('approval' in part)) return [];
      if (part.state !== 'approval-requested' && part.state !== 'approval-responded') return [];
      const ref = parseJson(part.approval.id) as QuestionRef | undefined;
      if (typeof ref?.taskId !== 'string') return [];
      const { approved, reason } = part.approval;
      const answer = approved === undefined ? undefined : { approved, reason };
      return [{ replyId, ref, prompt: part.title ?? '', answer }];
    }),
  );
}

/**
 * For `sendAutomaticallyWhen`: whether the user has answered a question, and that is not yet sent.
 * The SDK's own `lastAssistantMessageIsCompleteWithApprovalResponses` sees only the last message,
 * but a reply may ask its question after the user has sent another.
 */
export function hasUnsentAnswer({ messages }: { messages: UIMessage[] }): boolean {
  return openQuestionsIn(messages).some(({ answer }) => answer);
}

/** Whether the next thing that the user types answers this question. */
export function takesWords({ wants, isSecret }: QuestionRef): boolean {
  return wants !== 'approval' && !isSecret;
}

/** The id of the message that carries a question's answer from its buttons. */
export function answerIdOf({ toolCallId }: QuestionRef): string {
  return `re:${toolCallId}`;
}

/** An answer's parts, or `undefined` for a no to a question that has no way to take one. */
export function partsOfAnswer(ref: QuestionRef, { approved, reason }: Answer): Part[] | undefined {
  if (!approved && (ref.wants === 'value' || ref.isSecret)) return undefined;
  if (ref.wants !== 'approval' && approved && reason) return [{ text: reason }];
  return [{ data: reason ? { approved, reason } : { approved } }];
}

/** The reverse of {@link partsOfAnswer}. It also reads what other clients and operators send. */
export function answerFrom({ wants, isSecret }: QuestionRef, parts: Part[]): Answer {
  if (isSecret) return { approved: true };
  const data = dataOf(parts);
  const text = textOf(parts, ' ');
  const { approved, reason } = objectOf(data ?? parseJson(text));
  if (typeof approved === 'boolean' && (wants === 'approval' || data !== undefined)) {
    return { approved, reason: typeof reason === 'string' ? reason : undefined };
  }
  if (wants === 'approval') return { approved: readYesOrNo(text) ?? false };
  return { approved: true, reason: data === undefined ? text || undefined : JSON.stringify(data) };
}

function wantedBy(schema: JsonObject): QuestionRef['wants'] {
  if (Object.keys(schema).length === 0) return 'anything';
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];
  const isYesOrNo =
    'approved' in objectOf(schema.properties) && required.every((name) => name === 'approved');
  return isYesOrNo ? 'approval' : 'value';
}

function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}
