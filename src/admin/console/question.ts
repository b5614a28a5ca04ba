import type { Question, TaskSummary } from '../replies.js';
import type { ApiError, ViewContext } from './api.js';
import { button, fill, h, onSubmit } from './dom.js';
import { fieldFor, objectFields, wordsOf, type Field, type Schema } from './schema-fields.js';
import { facts, failure, json, labeled, relativeTime } from './widgets.js';

/** A paused task's question, with a form for its answer. */
export function questionCard(
  context: ViewContext,
  task: TaskSummary,
  header?: HTMLElement,
): HTMLElement {
  const { id, callerId, question } = task;
  const expiry =
    question?.expiresAt && h('span', {}, ' · expires ', relativeTime(question.expiresAt));
  const about = h(
    'div',
    'stack tight',
    header,
    h('h2', 'prose', question?.prompt ?? 'This question is too large to show in a list.'),
    h('p', 'muted', `For ${callerId} · asked `, relativeTime(task.updatedAt), expiry),
    payloadView(question?.suspendPayload),
  );
  const form = question
    ? answerForm(context, task, question)
    : h('p', {}, h('a', { href: `#/tasks/${id}` }, 'Open the task to answer it'));
  return h('article', 'card question', about, form);
}

function payloadView(payload: unknown): HTMLElement | undefined {
  if (payload === undefined || payload === null) return undefined;
  if (typeof payload !== 'object' || Array.isArray(payload)) return json(payload);
  const entries = Object.entries(payload).map(([name, value]): [string, HTMLElement] => [
    wordsOf(name),
    typeof value === 'object'
      ? h('code', {}, JSON.stringify(value))
      : h('span', 'prose', String(value)),
  ]);
  return entries.length > 0 ? h('div', 'payload', facts(entries)) : undefined;
}

function answerForm(context: ViewContext, task: TaskSummary, question: Question): HTMLElement {
  const schema: Schema = question.resumeSchema ?? {};
  const { approved: verdict, ...others } = schema.properties ?? {};
  const isApproval = verdict?.type === 'boolean' && !('const' in verdict);
  const secret = task.state === 'TASK_STATE_AUTH_REQUIRED';
  const field = bodyField(isApproval ? { ...schema, properties: others } : schema, secret);
  const controls = h('fieldset', { class: 'stack', disabled: !context.canAct });
  const outcome = h('div', { tabindex: -1, hidden: true });
  const form = h('form', 'stack tight', controls, outcome);

  async function send(approved?: boolean): Promise<void> {
    if (!form.reportValidity()) return;
    controls.disabled = true;
    try {
      const body = field.read() as { data?: object };
      if (isApproval) body.data = { ...body.data, approved };
      const { suspensionId } = question;
      await context.api.post(`tasks/${task.id}/answer`, { ...body, suspensionId });
      if (secret) form.reset();
      const done = isApproval ? (approved ? 'Approved.' : 'Declined.') : 'Answer sent.';
      fill(outcome, h('p', { class: 'notice green', role: 'status' }, done));
    } catch (error) {
      controls.disabled = [404, 409].includes((error as ApiError).status);
      fill(outcome, failure(error));
    }
    // Disabling the controls took the focus away. From here Tab leads to the next question.
    outcome.hidden = false;
    outcome.focus();
  }

  const buttons = isApproval
    ? [
        button('Approve', 'primary', () => send(true)),
        button('Decline', 'danger', () => send(false)),
      ]
    : [h('button', 'primary', 'Send answer')];
  fill(controls, field.element.hasChildNodes() && field.element, h('div', 'row', ...buttons));
  // Enter in a field must not approve.
  return onSubmit(form, () => isApproval || send());
}

/** The form's fields, which read as the request's body. With no schema the answer is free text. */
function bodyField(schema: Schema, secret: boolean): Field {
  const options = { required: true, secret };
  if (!schema.type && !schema.properties && !schema.enum) {
    const control = secret
      ? h('input', { type: 'password', autocomplete: 'off', required: true })
      : h('textarea', { rows: 2, required: true });
    return { element: labeled('Answer', control), read: () => ({ text: control.value }) };
  }
  const field = schema.properties
    ? objectFields(schema, options)
    : fieldFor('Answer', schema, options);
  return { element: field.element, read: () => ({ data: field.read() }) };
}
