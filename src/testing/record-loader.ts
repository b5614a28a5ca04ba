import type { INestApplicationContext } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent-registry.js';
import type { RecordedTask, TaskRecord } from '../api/repair.js';
import { A2AConfig } from '../lib/config.js';
import { isUuid } from '../lib/ids.js';
import * as is from '../lib/option-rules.js';
import { encode, openingOf, type LogEntry } from '../log/entries.js';
import { isJsonObject } from '../protocol/json.js';
import { isTerminal } from '../protocol/task-state.js';
import { Database, type Transaction } from '../store/connection/database.js';
import type { Next } from '../store/task/task-change.js';
import { TaskRepository } from '../store/task/task.repository.js';
import { CHILD_SUFFIX, skillName, type TaskRow } from '../store/task/task-row.js';
import { blockOf } from '../tasks/blocked.js';

const id = is.rule('a UUID', (value) => typeof value === 'string' && isUuid(value));
const time = is.rule(
  'an ISO time',
  (value) => typeof value === 'string' && !Number.isNaN(Date.parse(value)),
);
const object = is.rule('an object', isJsonObject);
const entry = is.rule(
  'an entry with a "kind"',
  (value) => isJsonObject(value) && typeof value.kind === 'string',
);
const opening = is.rule('a list that begins with the "opened" entry', (events) => {
  const first = (events as RecordedTask['events'])[0]?.entry;
  return (
    first?.kind === 'opened' && [first.status, first.caller, first.message].every(isJsonObject)
  );
});

const TASK = is.shape(
  {
    ...{ id, contextId: is.text, agent: is.text, skill: is.text, state: is.text, labels: object },
    events: is.all(is.listOf(is.shape({ at: time, entry })), opening),
    approvals: is.listOf(object),
    posts: is.listOf(
      is.shape({ topic: is.text, at: time, isPassed: is.flag }, { body: is.anything }),
    ),
    receipts: is.listOf(is.shape({ key: id, result: object })),
  },
  { parentId: id, undo: is.oneOf('owed', 'due', 'done', 'failed') },
);

const RECORD = is.all(
  is.rule("a task's export, of format 3", (value) => isJsonObject(value) && value.format === 3),
  is.shape({
    format: is.anything,
    exportedAt: time,
    tasks: is.all(
      is.listOf(TASK),
      is.rule('a list of at least one', (tasks) => (tasks as unknown[]).length > 0),
    ),
    audit: is.listOf(object),
  }),
);

/** Stores an exported task in a test's module. */
export class RecordLoader {
  constructor(private readonly module: INestApplicationContext) {}

  /** Throws, with the place, for a record that cannot be loaded here. */
  async check(record: TaskRecord): Promise<void> {
    const problem = RECORD(record, 'record');
    if (problem) throw new TypeError(`tester.load(): ${problem}.`);
    for (const task of record.tasks) {
      if (!this.module.get(AgentRegistry).findSkill(task)) {
        throw new Error(
          `The record's task ${task.id} is of ${skillName(task)}, which this module does not have.`,
        );
      }
      if (await this.module.get(TaskRepository).reader.findRow('all', task.id)) {
        throw new Error(`The record's task ${task.id} is already loaded.`);
      }
    }
  }

  /** Each unfinished task is queued, so that it is replayed at once. */
  async store({ tasks }: TaskRecord): Promise<void> {
    await this.module.get(Database).transaction(async (tx) => {
      // The record may begin at a child, whose parent is not in it.
      for (const task of tasks)
        await this.storeOne(tx, task, task === tasks[0] ? undefined : task.parentId);
    });
  }

  private async storeOne(
    tx: Transaction,
    task: RecordedTask,
    parentId: string | undefined,
  ): Promise<void> {
    const [config, writer] = [this.module.get(A2AConfig), this.module.get(TaskRepository).writer];
    const log = task.events.map((event) => event.entry as unknown as LogEntry);
    const opened = openingOf(log);
    const { agent, callerId, owner } = config.ownerOf(task.agent, opened.caller);
    const row: TaskRow = {
      ...{ id: task.id, contextId: task.contextId, agent, skill: task.skill, callerId },
      ...{ owner: parentId ? owner + CHILD_SUFFIX : owner, parentId: parentId ?? null },
      ...{ state: opened.status.state, seq: 1, statusSeq: 1, lease: null, undo: null },
    };
    const tenant = config.tenantOf(opened.caller);
    await writer.createIn(tx, [
      { row, opening: encode(opened), tenant, limits: {}, dedupKey: null },
    ]);
    await this.module.get(TaskRepository).records.restore(tx, task);
    const entries = log.slice(1).map(encode);
    await writer.writeIn(tx, [
      {
        task: row,
        entries,
        next: nextOf(task, log, parentId),
        undo: task.undo,
        attaches: true,
        isHistory: true,
      },
    ]);
  }
}

function nextOf(
  { state, undo }: RecordedTask,
  log: LogEntry[],
  parentId: string | undefined,
): Next {
  if (isTerminal(state) && undo !== 'due') return { to: 'end' };
  return { to: parentId && blockOf(log)?.code === 'PARENT_FAILED' ? 'block' : 'queue' };
}
