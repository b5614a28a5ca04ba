import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  type AgentExecutor,
} from '@a2a-js/sdk/server';
import { DatabaseTaskStore } from '@a2a-js/sdk/server/database';
import { jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { chunksOf } from '../work.js';
import { report } from './probe.js';

const { url, lean } = JSON.parse(process.argv[2] ?? '') as { url?: string; lean?: boolean };

/** The same work as our agent's. A lean task starts out as working, which saves an event. */
const executor: AgentExecutor = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    const statusOf = (state: string): object => ({
      state: `TASK_STATE_${state}`,
      timestamp: new Date().toISOString(),
    });
    const update = (status: object): void =>
      bus.publish(
        AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })),
      );
    const emit = (text: string, append: boolean): void => {
      const event = {
        taskId,
        contextId,
        append,
        artifact: { artifactId: 'result', parts: [{ text }] },
      };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(event)));
    };

    const text = String(userMessage.parts[0]?.content?.value);
    const [verb, count, size] = text.split(' ');
    const status = statusOf(lean ? 'WORKING' : 'SUBMITTED');
    const made = Task.fromJSON({ id: taskId, contextId, status });
    bus.publish(AgentEvent.task(task ? { ...task, status: made.status } : made));
    if (!lean) update(statusOf('WORKING'));
    if (verb === 'pause') {
      const message = {
        messageId: crypto.randomUUID(),
        role: 'ROLE_AGENT',
        parts: [{ text: 'Go on?' }],
      };
      return update({ ...statusOf('INPUT_REQUIRED'), message });
    }
    let sent = 0;
    for await (const piece of verb === 'chunks' ? chunksOf(Number(count), Number(size)) : [text])
      emit(piece, sent++ > 0);
    update(statusOf('COMPLETED'));
  },
  cancelTask: () => Promise.reject(new Error('The benchmark cancels nothing.')),
};

const card = AgentCard.fromJSON({
  name: 'Bench',
  capabilities: { streaming: true },
  supportedInterfaces: [{ url: '/a2a/bench', protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
});
const store = url
  ? new DatabaseTaskStore(
      new Kysely({
        dialect: new PostgresDialect({ pool: new pg.Pool({ connectionString: url }) }),
      }),
    )
  : new InMemoryTaskStore();
const requestHandler = new DefaultRequestHandler(card, store, executor);

const server = express()
  .use('/a2a/bench', jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }))
  .listen(0, '127.0.0.1', () => report(server));
