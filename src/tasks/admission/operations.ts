import { Injectable } from '@nestjs/common';
import { hasExtendedCard } from '../../cards/build-card.js';
import { CardService, type CardRequest } from '../../cards/card.service.js';
import { A2AConfig } from '../../lib/config.js';
import { A2AError } from '../../protocol/errors.js';
import type { Operation } from '../../protocol/methods.js';
import { v03 } from '../../protocol/v03/codec.js';
import { REQUEST_READERS } from '../../protocol/validation/request-readers.js';
import type { Call } from '../call.js';
import { PushConfigService } from '../push-config.service.js';
import type { TaskStream } from '../events/task-stream.js';
import { TaskService } from '../task.service.js';

/** An operation with its params as they came, and the HTTP origin that a card's URLs fall back on. */
export interface WireRequest {
  operation: Operation;
  params: unknown;
  origin: CardRequest['request'];
}

/** Takes each operation from its params on the wire to its result on the wire, in either version. */
@Injectable()
export class Operations {
  constructor(
    private readonly tasks: TaskService,
    private readonly push: PushConfigService,
    private readonly cards: CardService,
    private readonly config: A2AConfig,
  ) {}

  /** The call must have passed `Admission`. */
  async perform(
    call: Call,
    { operation, params, origin }: WireRequest,
  ): Promise<TaskStream | object | null> {
    const { tasks, push } = this;
    const { limits } = this.config;
    const read = REQUEST_READERS[call.version];
    const write = <T>(result: T, inV03: (result: T) => object | null): T | object | null =>
      call.version === '0.3' ? inV03(result) : result;

    switch (operation) {
      case 'SendMessage':
        return write(await tasks.send(call, read.send(params, limits)), v03.encodeSendResponse);
      case 'SendStreamingMessage':
        return tasks.stream(call, read.send(params, limits));
      case 'SubscribeToTask':
        return tasks.subscribe(call, read.taskId(params, limits).id);
      case 'GetTask':
        return write(await tasks.get(call, read.getTask(params, limits)), v03.encodeTask);
      case 'ListTasks':
        return write(await tasks.list(call, read.listTasks(params, limits)), (page) => ({
          ...page,
          tasks: page.tasks.map(v03.encodeTask),
        }));
      case 'CancelTask':
        return write(await tasks.cancel(call, read.cancel(params, limits)), v03.encodeTask);
      case 'CreateTaskPushNotificationConfig':
        return write(
          await push.create(call, read.createPushConfig(params, limits)),
          v03.encodePushConfig,
        );
      case 'GetTaskPushNotificationConfig':
        return write(
          await push.get(call, read.getPushConfig(params, limits)),
          v03.encodePushConfig,
        );
      case 'ListTaskPushNotificationConfigs':
        return write(await push.list(call, read.listPushConfigs(params, limits)), ({ configs }) =>
          configs.map(v03.encodePushConfig),
        );
      case 'DeleteTaskPushNotificationConfig':
        await push.delete(call, read.deletePushConfig(params, limits));
        return write({}, () => null);
      case 'GetExtendedAgentCard':
        return this.extendedCard(call, origin);
    }
  }

  private async extendedCard(call: Call, request: WireRequest['origin']): Promise<object> {
    const { agent, version, caller } = call;
    if (hasExtendedCard(agent)) {
      return (await this.cards.cardOf(agent, { version, request, caller })).card;
    }
    throw new A2AError(
      call.version === '0.3' ? 'EXTENDED_AGENT_CARD_NOT_CONFIGURED' : 'UNSUPPORTED_OPERATION',
      'This agent has no extended card.',
    );
  }
}
