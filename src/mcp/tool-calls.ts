import {
  inputRequired,
  ProtocolError,
  ProtocolErrorCode,
  type CallToolResult,
  type InputRequiredResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { A2AError } from '../protocol/errors.js';
import type { JsonObject, TaskStatus } from '../protocol/model.js';
import { textOf } from '../protocol/parts.js';
import { refusalIn } from '../protocol/refusals.js';
import { isSettled, isTerminal } from '../protocol/task-state.js';
import { invalidParams } from '../protocol/validation/read-dto.js';
import type { Call } from '../tasks/call.js';
import { polledTaskOf, TaskPolls, type PollWait, type PolledTask } from '../tasks/task-polls.js';
import { TaskService } from '../tasks/task.service.js';
import { userMessage } from '../tasks/user-message.js';
import { CallerTasks, isRefusal } from './caller-tasks.js';
import { outputResult, textResult } from './content.js';
import type { McpExchange } from './exchange.js';
import { McpSettings } from './mcp.options.js';
import { mcpTaskOf, needsTaskTools } from './mcp-tasks.js';
import { formFor, inputRequestsOf, questionOf } from './questions.js';
import { howAPersonAnswers, resultOf } from './results.js';
import { TASK_TOOLS } from './task-tools.js';
import { ToolCatalog, type SkillTool } from './tool-catalog.js';
import { onlyThese, textArgument } from './tool-input.js';

const IDEMPOTENCY_KEY = 'nest-a2a/idempotencyKey';
const MAX_KEY_LENGTH = 200;

type Result = CallToolResult | InputRequiredResult;

/** One `tools/call`. */
interface ToolCall {
  name: string;
  args: JsonObject;
  exchange: McpExchange;
  request: ServerContext['mcpReq'];
}

/** Carries out calls of the skills' tools and of the task tools. */
@Injectable()
export class ToolCalls {
  constructor(
    private readonly catalog: ToolCatalog,
    private readonly callerTasks: CallerTasks,
    private readonly polls: TaskPolls,
    private readonly tasks: TaskService,
    private readonly settings: McpSettings,
  ) {}

  call(toolCall: ToolCall): Promise<Result> {
    const { name, request } = toolCall;
    const tool = this.catalog.find(name);
    if (!tool && !TASK_TOOLS.some((one) => one.name === name))
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `Unknown tool: ${name.slice(0, 200)}`,
      );
    const state = request.requestState();
    if (typeof state === 'string')
      return this.continueWithForm(toolCall, state.slice(state.indexOf('/') + 1), tool);
    if (tool) return this.start(toolCall, tool);
    if (name === 'task_answer') return this.answer(toolCall);
    return name === 'task_status' ? this.status(toolCall) : this.cancel(toolCall);
  }

  private start(toolCall: ToolCall, { skill, input }: SkillTool): Promise<Result> {
    const { exchange, args } = toolCall;
    return this.callerTasks.ofAgent(exchange, skill.agentId, 'SendMessage', async (call) => {
      const fields = { messageId: idempotencyKeyOf(toolCall), metadata: { skillId: skill.id } };
      const message = userMessage(input.partsOf(args), fields);
      const reply = await this.callerTasks.send(call, message, this.waitOf(toolCall));
      if ('parts' in reply)
        return outputResult([{ artifactId: reply.messageId, parts: reply.parts }]);
      const isOver = isTerminal(reply.task.status.state);
      if (isOver || !exchange.hasTasks || needsTaskTools(reply, exchange))
        return this.present(reply, exchange);
      return { resultType: 'task', ...mcpTaskOf(reply), content: [] };
    });
  }

  /**
   * Handles a call that the client repeats with a filled form. Its `requestState` is the form's key
   * and the task's id. That needs no signature: the id reaches only this caller's tasks, and the
   * key only one question.
   */
  private async continueWithForm(
    toolCall: ToolCall,
    taskId: string,
    tool?: SkillTool,
  ): Promise<Result> {
    const { exchange, request, args } = toolCall;
    const invalid = new ProtocolError(ProtocolErrorCode.InvalidParams, 'Invalid requestState.');
    const perform = async (call: Call): Promise<Result> => {
      const before = polledTaskOf(await this.polls.read(call, taskId));
      const isOfThisCall = tool
        ? call.agent.skills.get(before.skill) === tool.skill
        : taskIdIn(args) === taskId;
      if (!isOfThisCall) throw invalid;
      const wait = this.waitOf(toolCall);
      const responses = request.inputResponses ?? {};
      const after = await this.callerTasks.takeForm(call, exchange, before, responses, wait);
      if (after === 'dismissed') return resultOf(before, this.settings.modelMayApprove);
      if (after !== 'stale') return this.present(after, exchange);
      return this.present(
        await this.polls.wait(await this.polls.read(call, taskId), wait),
        exchange,
      );
    };
    return this.callerTasks
      .ofTask(exchange, taskId, 'SendMessage', perform)
      .catch((error: unknown) => {
        throw error instanceof A2AError && error.reason === 'TASK_NOT_FOUND' ? invalid : error;
      });
  }

  private status(toolCall: ToolCall): Promise<Result> {
    const { exchange, args } = toolCall;
    const taskId = taskIdIn(onlyThese(args, 'taskId'));
    return this.callerTasks.ofTask(exchange, taskId, 'GetTask', async (call) => {
      const stored = await this.polls.read(call, taskId);
      return this.present(await this.polls.wait(stored, this.waitOf(toolCall)), exchange);
    });
  }

  private answer(toolCall: ToolCall): Promise<Result> {
    const { exchange, args } = toolCall;
    const taskId = taskIdIn(onlyThese(args, 'taskId', 'questionId', 'answer'));
    const questionId = textArgument(args, 'questionId').trim().toLowerCase();
    if (args.answer === undefined) throw invalidParams('answer', 'is required');
    return this.callerTasks.ofTask(exchange, taskId, 'SendMessage', async (call) => {
      const before = polledTaskOf(await this.polls.read(call, taskId));
      const question = before.question && questionOf(before.question);
      if (question?.id !== questionId)
        return this.refused('The task is not waiting on that questionId.', before);
      if (question.asksFor !== 'an answer' && !this.settings.modelMayApprove) {
        const { structuredContent } = resultOf(before, false);
        return {
          ...textResult(howAPersonAnswers(taskId, question)),
          structuredContent,
          isError: true,
        };
      }
      try {
        const given = { taskId, question, value: args.answer };
        const after = await this.callerTasks.answer(call, given, 'model', this.waitOf(toolCall));
        // A subagent's question comes back under another id.
        const isAskedAgain =
          after.question?.suspension.id === questionId ||
          refusalIn(after.question?.status.message) !== undefined;
        return isAskedAgain ? this.refused('', after) : this.present(after, exchange);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        return this.refused(error.message, polledTaskOf(await this.polls.read(call, taskId)));
      }
    });
  }

  private cancel({ exchange, args }: ToolCall): Promise<Result> {
    const taskId = taskIdIn(onlyThese(args, 'taskId'));
    return this.callerTasks.ofTask(exchange, taskId, 'CancelTask', async (call) => {
      const { state } = (await this.tasks.cancel(call, { id: taskId })).status;
      return { ...textResult('The task was canceled.'), structuredContent: { taskId, state } };
    });
  }

  /** A form for the task's question if the client's user can fill one in, and else a plain result. */
  private present(polled: PolledTask, exchange: McpExchange): Result {
    const question = polled.question && questionOf(polled.question);
    const form = question && formFor(question, exchange);
    if (!form) return resultOf(polled, this.settings.modelMayApprove);
    const inputRequests = inputRequestsOf(question, form);
    return inputRequired({ inputRequests, requestState: `${question.key}/${polled.task.id}` });
  }

  /** Says that an answer was not taken, and how the task stands. */
  private refused(reason: string, polled: PolledTask): CallToolResult {
    const result = resultOf(polled, this.settings.modelMayApprove);
    const said = textResult(`Your answer was not taken. ${reason}`.trim());
    return { ...result, content: [...said.content, ...result.content], isError: true };
  }

  private waitOf({ exchange, request }: ToolCall): PollWait {
    const { waitMs: ms } = this.settings;
    const { onHangUp } = exchange;
    const progressToken = request._meta?.progressToken;
    if (progressToken === undefined) return { ms, onHangUp };
    let progress = 0;
    const onStatus = ({ state, message }: TaskStatus): void => {
      const text = textOf(message?.parts ?? []);
      if (!text || isSettled(state)) return;
      const params = { progressToken, progress: ++progress, message: text };
      // It fails only if the client has gone.
      request.notify({ method: 'notifications/progress', params }).catch(() => undefined);
    };
    return { ms, onHangUp, onStatus };
  }
}

/** The key becomes the message's id, so a call that repeats it finds the task that the first made. */
function idempotencyKeyOf({ request }: ToolCall): string | undefined {
  const key = request._meta?.[IDEMPOTENCY_KEY];
  if (key == null) return undefined;
  if (typeof key === 'string' && key.trim() !== '' && key.length <= MAX_KEY_LENGTH) return key;
  throw invalidParams(IDEMPOTENCY_KEY, `must be a string of 1 to ${MAX_KEY_LENGTH} characters`);
}

function taskIdIn(args: JsonObject): string {
  return textArgument(args, 'taskId').trim().toLowerCase();
}
