import { equal } from 'node:assert/strict';
import { textOf, type Task } from 'nest-a2a/protocol';
import type { Lab } from '../lab.js';
import { compare, measureOnce, percentile } from '../measure.js';
import { printComparison, printTable } from '../report.js';
import { CONNECTIONS, echo } from './requests.js';

const CHUNK_COUNTS = [1000, 10_000, 100_000];

export async function encryptedSend(lab: Lab): Promise<void> {
  const targets = [
    await lab.ours('With encryptContent', { encryptContent: true }),
    await lab.ours('Without'),
  ];
  printComparison(
    `Blocking send, ${CONNECTIONS} connections`,
    await compare(lab, targets, CONNECTIONS, echo),
  );
}

/** A replica keeps the logs that it has read, so each round reads a reply that it has not seen. */
export async function encryptedReply(lab: Lab): Promise<void> {
  const rows = [];
  for (const encryptContent of [true, false]) {
    const writer = await lab.ours('writer', { encryptContent });
    const reader = await lab.ours('reader', { encryptContent, schema: writer.schema });
    const readOne = async (count: number): Promise<number> => {
      const { id, artifacts } = await writer.send(`chunks ${count} 5`);
      const { medianMs } = await measureOnce(lab, reader, async () => {
        const task = await reader.call<Task>('GetTask', { id });
        equal(textOf(task.artifacts?.[0]?.parts ?? []), textOf(artifacts?.[0]?.parts ?? []));
      });
      return medianMs;
    };
    await readOne(10_000);
    for (const count of CHUNK_COUNTS) {
      const times: number[] = [];
      while (times.length < lab.settings.rounds) times.push(await readOne(count));
      const ms = percentile(times, 0.5);
      rows.push({
        Content: encryptContent ? 'Encrypted' : 'In the clear',
        Chunks: count,
        'Median ms': ms,
        'µs a chunk': (1000 * ms) / count,
      });
    }
    await lab.stopServers();
  }
  printTable('GetTask on a streamed reply, on a replica that has not seen it', rows);
}
