import { randomUUID } from 'node:crypto';
import type { INestApplication } from '@nestjs/common';
import { textOf, type SendMessageRequest, type Task } from 'nest-a2a/protocol';
import { encode, type LogEntry } from '../../src/log/entries.js';
import { statusNow } from '../../src/log/status.js';
import { TaskDrafts } from '../../src/scheduler/changes/task-drafts.js';
import { Launcher } from '../../src/scheduler/launcher.js';
import type { Next, TaskDraft } from '../../src/store/task/task-change.js';
import type { TaskRow } from '../../src/store/task/task-row.js';
import { newTask } from '../../src/store/task/task-statements.js';
import { TaskRepository } from '../../src/store/task/task.repository.js';
import type { Call } from '../../src/tasks/call.js';
import { sendKeyOf } from '../../src/tasks/dedup-key.js';
import { TaskService } from '../../src/tasks/task.service.js';
import { completed, floorWrites, workOf } from './floor-writes.js';

/** The parts of a send, in the order in which they are added to the floor. The reply is the last. */
export type Part = 'request' | 'admission' | 'row' | 'run';

type Send = (call: Call, request: SendMessageRequest) => Promise<Task>;

/** Has the app's sends use our own code up to `part`, and do the rest as the floor does. */
export async function keepPartsUpTo(
  part: Part,
  app: INestApplication,
  { url, schema }: { url: string; schema: string },
): Promise<void> {
  const floor = await floorWrites(url, schema);
  const { writer } = app.get(TaskRepository);
  const [drafts, launcher] = [app.get(TaskDrafts), app.get(Launcher)];

  const admit = async (call: Call, request: SendMessageRequest): Promise<TaskDraft> => {
    const accepted = await drafts.accept(call.agent, call.caller, request);
    return drafts.draft(accepted, undefined, sendKeyOf(call.owner, request));
  };

  const write = (task: TaskRow, to: 'hold' | 'end', entries: LogEntry[]): Promise<TaskRow> =>
    writer.write({ task, entries: entries.map(encode), next: { to } as Next }) as Promise<TaskRow>;

  /** Who waits for each task's result. */
  const callers = new Map<string, (text: string) => void>();
  if (part === 'run') {
    writer.onCommit(({ id }, [first]) => {
      if (first?.entry.kind !== 'artifact') return;
      callers.get(id)?.(textOf(first.entry.artifact.parts));
      callers.delete(id);
    });
  }

  const sends: Record<Part, Send> = {
    request: (_call, { message }) => floor(message),

    admission: async (call, request) => floor((await admit(call, request)).opening.message),

    async row(call, request) {
      const made = newTask(await admit(call, request), randomUUID());
      await writer.create(made);
      let { steps, text } = workOf(request.message);
      let { row } = made;
      for (const name of steps) {
        row = await write(row, 'hold', [{ kind: 'step', name, tries: 1, value: (text += name) }]);
      }
      const artifact = { artifactId: randomUUID(), parts: [{ text }] };
      const { id } = await write(row, 'end', [
        { kind: 'artifact', key: 'result', artifact, lastChunk: true },
        { kind: 'ended', status: statusNow('TASK_STATE_COMPLETED') },
      ]);
      return completed(id, request.message, text);
    },

    async run(call, request) {
      const draft = await admit(call, request);
      const result = new Promise<string>((resolve) => callers.set(draft.row.id, resolve));
      await launcher.create(draft);
      return completed(draft.row.id, request.message, await result);
    },
  };
  app.get(TaskService).send = async (call, request) => ({ task: await sends[part](call, request) });
}
