import { Injectable } from '@nestjs/common';
import { A2AError } from '../protocol/errors.js';
import { isJsonObject } from '../protocol/json.js';
import type { Operation } from '../protocol/methods.js';
import type { Message, Part } from '../protocol/model.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import { Admission } from '../tasks/admission/admission.js';
import { found, type Call } from '../tasks/call.js';
import { polledTaskOf, TaskPolls, type PollWait, type PolledTask } from '../tasks/task-polls.js';
import { TaskService } from '../tasks/task.service.js';
import { userMessage } from '../tasks/user-message.js';
import type { McpExchange } from './exchange.js';
import { declineAnswerOf } from './forms.js';
import { formFor, questionOf, type McpQuestion } from './questions.js';
import { ToolCatalog } from './tool-catalog.js';

/** What an MCP request can do to its caller's tasks, each through the admission of every binding. */
@Injectable()
export class CallerTasks {
  constructor(
    private readonly admission: Admission,
    private readonly tasks: TaskService,
    private readonly polls: TaskPolls,
    private readonly catalog: ToolCatalog,
  ) {}

  /**
   * Performs an operation as the caller. The operation is not told when the client hangs up, since
   * that would abort a direct reply.
   */
  async ofAgent<T>(
    exchange: McpExchange,
    agentId: string,
    operation: Operation,
    perform: (call: Call) => Promise<T>,
  ): Promise<T> {
    const { caller, extensions, traceCarrier: headers } = exchange;
    const access = await this.admission.authorize(caller, agentId);
    // The endpoint has checked the body's depth, as it must before the SDK reads it.
    const arrival = { operation, version: '1.0', body: undefined, extensions, headers } as const;
    return (await this.admission.admit(access, arrival, perform)).result;
  }

  /** As `ofAgent`, for the agent of one of the caller's tasks. */
  async ofTask<T>(
    exchange: McpExchange,
    taskId: string,
    operation: Operation,
    perform: (call: Call) => Promise<T>,
  ): Promise<T> {
    const agentId = await this.polls.agentOf(exchange.caller, taskId);
    found(this.catalog.serves(agentId));
    return this.ofAgent(exchange, agentId, operation, perform);
  }

  /** Sends a message, and follows its task for a while. A direct reply has none. */
  async send(call: Call, message: Message, wait: PollWait): Promise<PolledTask | Message> {
    const routed = await this.tasks.admit(call, { message });
    if ('message' in routed) return routed.message;
    return this.polls.wait(routed.task, wait, routed.answered);
  }

  async answer(
    call: Call,
    { taskId, question, value }: { taskId: string; question: McpQuestion; value: unknown },
    answeredBy: 'model' | 'form',
    wait: PollWait,
  ): Promise<PolledTask> {
    // Text, so that "yes" and JSON in a string mean what they do from any other caller.
    const part: Part = typeof value === 'string' ? { text: value } : { data: value };
    const metadata = { suspensionId: question.id, answeredBy };
    const message = userMessage([part], { taskId, metadata });
    return (await this.send(call, message, wait)) as PolledTask;
  }

  /**
   * Passes on what a person did with the form of the task's question. A form that was closed with
   * no choice changes nothing, and neither does one for a question that the task has left.
   */
  async takeForm(
    call: Call,
    exchange: McpExchange,
    polled: PolledTask,
    responses: Record<string, unknown>,
    wait: PollWait,
  ): Promise<PolledTask | 'dismissed' | 'stale'> {
    const taskId = polled.task.id;
    const question = polled.question && questionOf(polled.question);
    // A request that brings a form need not say again that its client shows them.
    const form = question && formFor(question, { ...exchange, canElicit: true });
    if (!form || !Object.hasOwn(responses, question.key)) return 'stale';
    const { action, content = {} } = Object(responses[question.key]) as Record<string, unknown>;
    if (action === 'cancel') return 'dismissed';
    if (!(action === 'decline' || (action === 'accept' && isJsonObject(content)))) {
      throw invalidParams('inputResponses', 'must have the result of an elicitation');
    }
    const value =
      action === 'accept' ? form.answerOf(Object(content)) : declineAnswerOf(question.schema);
    try {
      if (action === 'accept' || value)
        return await this.answer(call, { taskId, question, value: value ?? '' }, 'form', wait);
      await this.tasks.cancel(call, { id: taskId, metadata: { suspensionId: question.id } });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // If the question is still shown, the cause is another, such as a read-only replica.
      const { question: shown } = polledTaskOf(await this.polls.read(call, taskId));
      if (shown && questionOf(shown).key === question.key) throw error;
      return 'stale';
    }
    return polledTaskOf(await this.polls.read(call, taskId));
  }
}

/** Whether an answer or a cancel was refused, most often because something else came first. */
export function isRefusal(error: unknown): error is A2AError {
  return (
    error instanceof A2AError &&
    ['UNSUPPORTED_OPERATION', 'TASK_NOT_CANCELABLE'].includes(error.reason)
  );
}
