import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { INestApplicationContext } from '@nestjs/common';
import { toResult } from '../client/remote/result.js';
import { isUuid } from '../lib/ids.js';
import { approvalIdOf } from '../protocol/extensions.js';
import { isSettled } from '../protocol/task-state.js';
import { ListenerCalls } from './listener-calls.js';
import { TaskTime } from './task-time.js';
import type { TestResult } from './test-result.js';
import { A2ATasksService } from '../tasks/a2a-tasks.service.js';

/** The tester. Its module is read anew for each look, since a test may restart it during a wait. */
interface Tester {
  readonly module: INestApplicationContext;
}

const POLL_MS = 20;

/**
 * Waits until a task has paused, ended or can only wait, and its listeners have been called. A listener
 * may move the task on, as by answering it, so the task is read again after their calls.
 */
export async function waitForTask(tester: Tester, taskId: string): Promise<TestResult> {
  const listeners = new ListenerCalls(tester.module);
  for (let before: TestResult | undefined; ;) {
    const result = await waitForResult(tester, taskId);
    if (!listeners.areAny) return result;
    await listeners.settle();
    if (before && isDeepStrictEqual(before.task?.status, result.task?.status)) return result;
    before = result;
  }
}

/** Waits until neither the task nor any below it is running, or about to. */
export async function waitUntilAtRest(time: TaskTime, taskId: string): Promise<void> {
  while (!(await time.isAtRest(taskId))) await time.pass(POLL_MS);
}

async function waitForResult(tester: Tester, taskId: string): Promise<TestResult> {
  for (let ms = 2; ; ms = Math.min(ms * 2, POLL_MS)) {
    const time = new TaskTime(tester.module);
    const isAtRest = isUuid(taskId) && (await time.isAtRest(taskId));
    const isWaiting = isAtRest && (await time.isWaiting(taskId));
    const task = await tester.module.get(A2ATasksService).get(taskId);
    // A task still shows an approval while its decision is on the way to it.
    const mayMove = approvalIdOf(task.status) !== undefined && !isAtRest;
    if (isSettled(task.status.state) && !mayMove) return toResult(randomUUID(), task);
    if (isWaiting) return { ...toResult(randomUUID(), task), finishReason: 'waiting' };
    time.wakeDue();
    await time.pass(ms);
  }
}
