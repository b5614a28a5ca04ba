import { equal } from 'node:assert/strict';
import { randomInt, randomUUID } from 'node:crypto';
import { textOf, type Task } from 'nest-a2a/protocol';
import type { Lab } from '../lab.js';
import { compare } from '../measure.js';
import { printComparison } from '../report.js';
import type { Target } from '../target.js';

export const CONNECTIONS = 32;

export function checkCompleted(task: Task, text: string): Task {
  equal(task.status.state, 'TASK_STATE_COMPLETED');
  equal(textOf(task.artifacts?.[0]?.parts ?? []), text);
  return task;
}

export async function echo(target: Target): Promise<Task> {
  const text = `hello ${randomUUID()}`;
  return checkCompleted(await target.send(text), text);
}

export async function pauseAndResume(target: Target): Promise<void> {
  const { id, status } = await target.send('pause');
  equal(status.state, 'TASK_STATE_INPUT_REQUIRED');
  const answer = `yes ${randomUUID()}`;
  checkCompleted(await target.send(answer, id), answer);
}

export async function send(lab: Lab): Promise<void> {
  const targets = [
    await lab.ours(),
    await lab.ours('nest-a2a on Fastify', { fastify: true }),
    await lab.oursWithJwt(),
    ...(await lab.earlier('requests')),
    await lab.floor(),
    await lab.sdkInMemory(),
    await lab.leanSdkOnPostgres(),
    await lab.sdkOnPostgres(),
  ];
  printComparison(
    `Blocking send, ${CONNECTIONS} connections`,
    await compare(lab, targets, CONNECTIONS, echo),
  );
  printComparison('Blocking send, one caller', await compare(lab, targets, 1, echo));
}

/** On Node 20 any `AsyncLocalStorage` slows every promise, so an app that has one is compared with its like. */
export async function aroundRun(lab: Lab): Promise<void> {
  const bare = [
    await lab.ours('With aroundRun', { wrapsRuns: 'bare' }),
    await lab.ours('Without'),
    ...(await lab.earlier('requests')),
  ];
  printComparison(
    'Blocking send, in an app with no AsyncLocalStorage',
    await compare(lab, bare, CONNECTIONS, echo),
  );
  await lab.stopServers();
  const kept = [
    await lab.ours('With aroundRun', { keepsRequests: true, wrapsRuns: 'kept' }),
    await lab.ours('Without', { keepsRequests: true }),
  ];
  printComparison(
    'Blocking send, in an app that keeps each request in one',
    await compare(lab, kept, CONNECTIONS, echo),
  );
}

export async function get(lab: Lab): Promise<void> {
  const targets = [
    await lab.ours(),
    ...(await lab.earlier('requests')),
    await lab.sdkInMemory(),
    await lab.sdkOnPostgres(),
  ];
  const stored = new Map<Target, Task[]>();
  for (const target of targets) {
    const tasks: Task[] = [];
    while (tasks.length < 500) tasks.push(await echo(target));
    stored.set(target, tasks);
  }
  const results = await compare(lab, targets, CONNECTIONS, async (target) => {
    const { id, artifacts } = stored.get(target)?.[randomInt(500)] ?? {};
    checkCompleted(await target.call('GetTask', { id }), textOf(artifacts?.[0]?.parts ?? []));
  });
  printComparison(`Get task, ${CONNECTIONS} connections`, results);
}

export async function pause(lab: Lab): Promise<void> {
  const targets = [
    await lab.ours(),
    ...(await lab.earlier('requests')),
    await lab.sdkInMemory(),
    await lab.sdkOnPostgres(),
  ];
  const results = await compare(lab, targets, CONNECTIONS, pauseAndResume);
  printComparison(`Pause and resume, ${CONNECTIONS} connections`, results);
}
