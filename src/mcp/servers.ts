import {
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type CallToolResult,
  type RequestId,
} from '@modelcontextprotocol/server';
import { TasksExtension, type TaskStore } from '@modelcontextprotocol/server/ext/tasks';
import { Injectable } from '@nestjs/common';
import { keepsStatus, publicError } from '../http/errors.js';
import { A2AError } from '../protocol/errors.js';
import type { Operation } from '../protocol/methods.js';
import type { Call } from '../tasks/call.js';
import { polledTaskOf, TaskPolls, type PolledTask } from '../tasks/task-polls.js';
import { TaskService } from '../tasks/task.service.js';
import { CallerTasks } from './caller-tasks.js';
import { errorResult } from './content.js';
import type { McpExchange } from './exchange.js';
import { McpSettings } from './mcp.options.js';
import { detailedTaskOf, needsTaskTools } from './mcp-tasks.js';
import { ToolCalls } from './tool-calls.js';
import { ToolCatalog } from './tool-catalog.js';

const CAPABILITIES = { tools: { listChanged: false } };

type ExchangeOf = (id: RequestId) => McpExchange;

/** Makes the SDK's servers. They keep nothing between two requests, so any replica serves any. */
@Injectable()
export class McpServers {
  constructor(
    private readonly catalog: ToolCatalog,
    private readonly calls: ToolCalls,
    private readonly callerTasks: CallerTasks,
    private readonly polls: TaskPolls,
    private readonly tasks: TaskService,
    private readonly settings: McpSettings,
  ) {}

  /** A server for one request of any kind. */
  forRequest(exchange: McpExchange): Server {
    const extensions = [new TasksExtension(this.storeFor(exchange))];
    const { server } = new McpServer(this.identity(), { capabilities: CAPABILITIES, extensions });
    server.setRequestHandler('tools/list', async () => ({
      tools: await this.catalog.listFor(exchange.caller).catch((error: unknown) => {
        throw protocolError(exchange, publicError(error));
      }),
    }));
    return this.takingCalls(server, () => exchange);
  }

  /** A server for the calls of many requests, in these revisions. */
  forCalls(exchangeOf: ExchangeOf, supportedProtocolVersions: string[]): Server {
    const options = { capabilities: CAPABILITIES, supportedProtocolVersions };
    return this.takingCalls(new Server(this.identity(), options), exchangeOf);
  }

  private takingCalls(server: Server, exchangeOf: ExchangeOf): Server {
    server.setRequestHandler('tools/call', async ({ params }, { mcpReq: request }) => {
      const exchange = exchangeOf(request.id);
      try {
        const { name, arguments: args = {} } = params;
        return await this.calls.call({ name, args, exchange, request });
      } catch (error) {
        if (error instanceof ProtocolError) throw error;
        return toolError(exchange, publicError(error));
      }
    });
    return server;
  }

  private identity(): { name: string; title?: string; version: string } {
    const [only, second] = this.catalog.agents;
    if (!only || second) return { name: 'nest-a2a', version: '1.0.0' };
    return { name: only.id, title: only.options.name, version: only.options.version ?? '1.0.0' };
  }

  /** The caller's own tasks, as the SDK's store. A call makes its task by the usual admission. */
  private storeFor(exchange: McpExchange): TaskStore {
    const perform = <T>(
      id: string,
      operation: Operation,
      work: (call: Call) => Promise<T>,
    ): Promise<T> =>
      this.callerTasks.ofTask(exchange, id, operation, work).catch((error: unknown) => {
        throw protocolError(exchange, publicError(error));
      });
    const endsForNow = (polled: PolledTask): boolean =>
      polled.task.status.state === 'TASK_STATE_FAILED' || needsTaskTools(polled, exchange);
    return {
      create: () => Promise.reject(new Error('Only a call of a skill makes a task.')),
      get: (id) =>
        perform(id, 'GetTask', async (call) => {
          const polled = await this.polls.withFinalEnd(await this.polls.read(call, id), endsForNow);
          return detailedTaskOf(polled, exchange, this.settings.modelMayApprove);
        }),
      update: (id, responses) =>
        perform(id, 'SendMessage', async (call) => {
          const polled = polledTaskOf(await this.polls.read(call, id));
          const wait = { ms: 0, onHangUp: exchange.onHangUp };
          await this.callerTasks.takeForm(call, exchange, polled, responses, wait);
          return true;
        }),
      cancel: (id) =>
        perform(id, 'CancelTask', async (call) => {
          await this.tasks.cancel(call, { id }).catch((error: unknown) => {
            if (!(error instanceof A2AError && error.reason === 'TASK_NOT_CANCELABLE')) throw error;
          });
          return true;
        }),
    };
  }
}

/** What a model can put right, such as its input, is a tool's error, which clients show to it. */
function toolError(exchange: McpExchange, error: A2AError): CallToolResult {
  if (keepsStatus(error) || error.status >= 500) throw protocolError(exchange, error);
  return errorResult(error.message);
}

/**
 * A2A's error codes mean other things in MCP, so every fault of the request becomes MCP's
 * `InvalidParams`.
 */
function protocolError(exchange: McpExchange, error: A2AError): ProtocolError {
  if (keepsStatus(error)) exchange.refusal = error;
  const isRequests = error.status < 500 && !keepsStatus(error);
  return new ProtocolError(
    isRequests ? ProtocolErrorCode.InvalidParams : error.code,
    error.message,
  );
}
