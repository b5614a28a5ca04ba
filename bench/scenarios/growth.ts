import { equal, ok } from 'node:assert/strict';
import {
  textOf,
  type ListTasksResponse,
  type SendMessageResponse,
  type Task,
} from 'nest-a2a/protocol';
import type { Lab } from '../lab.js';
import { compare, measureOnce, times, type Work } from '../measure.js';
import { printGrowth, printTable } from '../report.js';
import { say, type Target } from '../target.js';
import { fan } from './workflows.js';

async function growth(
  lab: Lab,
  title: string,
  sizes: number[],
  work: (target: Target, size: number) => Promise<void>,
): Promise<void> {
  const targets = [await lab.ours(), await lab.ours()];
  const sized: Work = (target) => work(target, sizes[targets.indexOf(target)] ?? 0);
  printGrowth(title, sizes, await compare(lab, targets, 1, sized, 0.5));
}

export function children(lab: Lab): Promise<void> {
  return growth(lab, 'A parent and its children', [100, 1000], fan);
}

/** Every send blocks, and its reply has all the artifacts and the whole history. */
export async function turns(lab: Lab): Promise<void> {
  for (const [verb, loop] of [
    ['loop-turns', 'run.loop'],
    ['turns', 'a plain loop'],
  ]) {
    const title = `Turns of 50 streamed tokens in one task, with ${loop}`;
    await growth(lab, title, [20, 200], async (target, count) => {
      let task = await target.send(`${verb} ${count} 50`);
      for (let turn = 0; turn < count; turn++) task = await target.send('more', task.id);
      equal(`${task.status.state} ${task.artifacts?.length}`, `TASK_STATE_COMPLETED ${count}`);
      equal(task.history?.length, 1 + 2 * count);
    });
    await lab.stopServers();
  }
}

/** Read by a replica that has never seen it. */
export async function streamedText(lab: Lab): Promise<void> {
  const writer = await lab.ours();
  const inContext = async (target: Target, text: string): Promise<string> => {
    const { task } = await target.call<SendMessageResponse>(
      'SendMessage',
      say(text, undefined, { contextId: 'talk' }),
    );
    return textOf(task?.artifacts?.[0]?.parts ?? []);
  };
  const { id, artifacts } = await writer.send('chunks 100000 5');
  const text = textOf(artifacts?.[0]?.parts ?? []);
  const replies = await times(50, () => inContext(writer, 'chunks 1000 5'), 1);
  const said = replies.join('').length + 50 * 'chunks 1000 5'.length;
  const reader = await lab.ours('reader', { schema: writer.schema });
  const reads: [string, number, Work][] = [
    [
      'GetTask on 100,000 chunks',
      text.length,
      async () =>
        equal(
          textOf((await reader.call<Task>('GetTask', { id })).artifacts?.[0]?.parts ?? []),
          text,
        ),
    ],
    [
      'conversation() after 50 replies of 1,000 tokens',
      said,
      async () => equal(await inContext(reader, 'recall'), `${said}`),
    ],
  ];
  const rows = [];
  for (const [name, length, work] of reads) {
    const { bytesRead, medianMs } = await measureOnce(lab, reader, work);
    rows.push({
      Read: name,
      'Text, bytes': length,
      'Bytes read': bytesRead,
      Ratio: bytesRead / length,
      ms: medianMs,
    });
  }
  printTable('Streamed output, on a replica that has not seen it', rows);
}

export async function largeFile(lab: Lab): Promise<void> {
  const taker = await lab.ours();
  const other = await lab.ours('other', { schema: taker.schema });
  const brief = async (target: Target, params: object): Promise<Task> => {
    const configuration = { historyLength: 0 };
    return (await target.call<SendMessageResponse>('SendMessage', { ...params, configuration }))
      .task as Task;
  };
  const parts = [{ text: 'turns 9 1' }, { raw: Buffer.alloc(3e6, 'file').toString('base64') }];
  const { id } = await brief(taker, say('', undefined, { parts }));
  const answer: Work = async (target) =>
    equal((await brief(target, say('more', id))).status.state, 'TASK_STATE_INPUT_REQUIRED');
  const list: Work = async (target) =>
    ok((await target.call<ListTasksResponse>('ListTasks', { historyLength: 0 })).tasks[0]);
  const works: [string, Target, Work][] = [
    ['A list, on another replica', other, list],
    ['An answer, on the replica that took the file', taker, answer],
    ['The first answer on another replica', other, answer],
    ['The next one there', other, answer],
  ];
  const rows = [];
  for (const [name, target, work] of works)
    rows.push({ Work: name, 'Bytes read': (await measureOnce(lab, target, work)).bytesRead });
  printTable('A 4 MB file in the opening message, with historyLength 0', rows);
}
