import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import type { MessageContent, StartTaskOptions } from '../api/task-options.js';
import type { InTransaction } from '../api/transactions.js';
import { A2AConfig } from '../lib/config.js';
import { asJson } from '../lib/stored-value.js';
import type { Part } from '../protocol/model.js';
import type { SendMessageRequest, SendMessageResponse } from '../protocol/operations.js';
import { REQUEST_READERS } from '../protocol/validation/request-readers.js';
import { asStored } from '../lib/as-stored.js';
import { Database, type Sql } from '../store/connection/database.js';
import { Admission } from './admission/admission.js';
import { APP_ID, readCaller } from './call-options.js';
import type { Call } from './call.js';
import type { TaskStream } from './events/task-stream.js';
import { TaskService } from './task.service.js';
import { userMessage } from './user-message.js';

/** A message of the app's: for a new task, or with `taskId` for a working one. */
type Outgoing = StartTaskOptions<unknown> & { taskId?: string };

/** Turns the options of the app's own calls into requests, which pass the same checks as a caller's. */
@Injectable()
export class AppSender {
  constructor(
    private readonly tasks: TaskService,
    private readonly admission: Admission,
    private readonly registry: AgentRegistry,
    private readonly database: Database,
    private readonly config: A2AConfig,
  ) {}

  /** The app gets a copy of its own, since the replies to a task's answers share frozen parts. */
  send(options: Outgoing, returnImmediately: boolean): Promise<SendMessageResponse> {
    return this.admit(options, 'SendMessage', returnImmediately, (call, request) =>
      this.tasks.send(call, request).then(asStored),
    );
  }

  stream(options: Outgoing): Promise<TaskStream> {
    return this.admit(options, 'SendStreamingMessage', false, (call, request) =>
      this.tasks.stream(call, request),
    );
  }

  /** The parts of an answer. Throws if a caller could not have sent them. */
  checkedParts(content: MessageContent): Part[] {
    return this.read(asStored({ message: userMessage(partsOf(content)) })).message.parts;
  }

  /** Our SQL inside the app's transaction, if the options give one. */
  join({ transaction, via }: InTransaction<unknown>): Promise<Sql> | undefined {
    return transaction || via ? this.database.within(transaction, via) : undefined;
  }

  private async admit<Result>(
    options: Outgoing,
    operation: 'SendMessage' | 'SendStreamingMessage',
    returnImmediately: boolean,
    perform: (call: Call, request: SendMessageRequest) => Promise<Result>,
  ): Promise<Result> {
    const { skill: skillId, taskId, contextId, messageId, metadata } = options;
    const agent = this.registry.get(options.agent);
    const scopes = [agent, ...agent.skills.values()].flatMap((one) => one.options.scopes ?? []);
    const caller = readCaller('caller', options.caller ?? { id: APP_ID, scopes });
    const access = this.admission.authorizeTrusted(caller, agent);
    const body = asStored({
      message: userMessage(partsOf(options), { taskId, contextId, messageId, metadata }),
      configuration: { returnImmediately },
      metadata: { skillId },
    });
    const extensions =
      agent.options.extensions?.flatMap((one) => (one.required ? one.uri : [])) ?? [];
    const arrival = { version: '1.0', operation, body, extensions } as const;
    const transaction = await this.join(options);
    const { result } = await this.admission.admit(access, arrival, (call) =>
      perform({ ...call, transaction }, this.read(body)),
    );
    return result;
  }

  private read(body: object): SendMessageRequest {
    return REQUEST_READERS['1.0'].send(body, this.config.limits);
  }
}

function partsOf(content: MessageContent): Part[] {
  const { text, data, parts } = content as { text?: string; data?: unknown; parts?: Part[] };
  const named: Part[] = [];
  if (text !== undefined) named.push({ text });
  if (data !== undefined) named.push({ data: asJson(data, 'The data of a message') });
  return named.concat(parts ?? []);
}
