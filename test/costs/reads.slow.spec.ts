import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import pg from 'pg';
import { turnsOf } from '../../src/log/conversation.js';
import { Replay } from '../../src/log/replay.js';
import { snapshotOf } from '../../src/log/snapshot.js';
import { outputBytesOf } from '../../src/log/traits.js';
import { LogCache } from '../../src/store/task/log-cache.js';
import { TaskReader } from '../../src/store/task/task-reader.js';
import { play, script, startScripts } from '../support/scripts.js';
import { describeOnPostgres } from '../support/database.js';
import { storedLog } from '../support/stored-log.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';

const brief = { configuration: { historyLength: 0 } };
const FILE = { raw: Buffer.alloc(3e6, 'file').toString('base64'), filename: 'scan.pdf' };

@A2AAgent({ id: 'limited', name: 'Limited', description: 'Always goes through the queue.' })
class LimitedAgent {
  @Skill({ description: 'Runs a script.', concurrency: { limit: 5 } }) work(@Run() run) {
    return play(run);
  }
}

const providers = [LimitedAgent];

async function* repeat(count, chunk = 'word ') {
  for (let n = 0; n < count; n++) yield chunk;
}

/** The size of the rows that this process gets from Postgres meanwhile. Polls give next to none. */
async function bytesRead(work) {
  let bytes = 0;
  const { query } = pg.Client.prototype as any;
  const spy = jest.spyOn(pg.Client.prototype, 'query').mockImplementation(function (...args) {
    const result = query.apply(this, args);
    const count = ({ rows = [] }) => {
      for (const value of rows.flatMap((row) => Object.values(row)))
        if (typeof value === 'string') bytes += Buffer.byteLength(value);
    };
    result?.then?.(count, () => {});
    return result;
  });
  try {
    await work();
  } finally {
    spy.mockRestore();
  }
  // Or nothing is being counted.
  expect(bytes).toBeGreaterThan(0);
  return bytes;
}

describeOnPostgres('what is read from Postgres', () => {
  let a, b, receiver;
  const hooks = [];
  /** As if no replica had ever seen a task. */
  const chill = () => [a, b].forEach(({ app }) => app.get(LogCache).logs.clear());
  const webhook = () => ({ url: `http://127.0.0.1:${receiver.address().port}` });

  beforeAll(async () => {
    receiver = createServer(async (request, response) => {
      hooks.push(JSON.parse(Buffer.concat(await request.toArray()).toString()).task);
      response.end();
    });
    await once(receiver.listen(0, '127.0.0.1'), 'listening');
    a = await startScripts({ providers, options: { push: { allowHosts: ['127.0.0.1'] } } });
    b = await startScripts({ providers, options: a.options });
  });
  afterAll(async () => {
    await Promise.all([a?.close(), b?.close()]);
    receiver.close().closeAllConnections();
  });

  describe('a task of many turns', () => {
    const chat = (turns) => async (run) => {
      for (let turn = 0; turn < turns; turn++) {
        await run.stream(`reply ${turn}`, () => repeat(50));
        await run.suspend(`turn ${turn}`, { prompt: 'And?' });
      }
    };

    test.each([
      ['at once', 'script'],
      ['from the queue', 'limited'],
    ])('costs in proportion to them, on replicas that resume it %s', async (_, agent) => {
      const token = await tokenFor('caller');
      const replicas = [a, b].map((replica) => replica.agent(agent, { token }));
      const talk = (turns) =>
        bytesRead(async () => {
          let task = await replicas[0].send(script(chat(turns)));
          for (let turn = 0; turn < turns; turn++)
            task = await replicas[turn % 2].answer(task, `answer ${turn}`);
          expect(outputsOf(task)).toEqual(Array(turns).fill('word '.repeat(50)));
          expect(task.history).toHaveLength(1 + 2 * turns);
        });
      // Reading each log whole would give 16. Chunks that cross replicas are read singly, by chance.
      expect((await talk(40)) / (await talk(10))).toBeLessThan(8);
    });
  });

  describe('streamed output, on a replica that has not seen it', () => {
    const TEXT = 'word '.repeat(10_000);
    const contextId = randomUUID();
    let task;
    beforeAll(async () => {
      const twoAtOnce = async (run) => {
        const stream = (name) => run.stream(name, () => repeat(10_000));
        const texts = await Promise.all([stream('left'), stream('right')]);
        await run.suspend('go', { prompt: 'Go?' });
        return { lengths: texts.map(({ length }) => length) };
      };
      task = await a.send(twoAtOnce, { contextId });
    });
    const costsItsText = async (work) => {
      chill();
      expect(await bytesRead(work)).toBeLessThan(1.2 * 2 * TEXT.length);
    };

    test('costs GetTask about its text', () =>
      costsItsText(async () =>
        expect(outputsOf(await b.caller.get(task.id))).toEqual([TEXT, TEXT]),
      ));

    test('costs a list about its text', () =>
      costsItsText(async () => {
        const { tasks } = await b.caller.call('ListTasks', { contextId, includeArtifacts: true });
        expect(outputsOf(tasks[0])).toEqual([TEXT, TEXT]);
      }));

    test('costs a conversation about its text', () =>
      costsItsText(async () => {
        let turns;
        await b.send(async (run) => void (turns = await run.conversation()), { contextId });
        expect(turns.slice(1).map(({ content }) => content)).toEqual([TEXT, TEXT, 'Go?']);
      }));

    test('costs a replay about its text', () =>
      costsItsText(async () => {
        const outputs = outputsOf(await b.caller.answer(task, 'yes'));
        expect(outputs).toEqual([TEXT, TEXT, { lengths: [TEXT.length, TEXT.length] }]);
      }));

    test('costs a webhook about its text', () =>
      costsItsText(async () => {
        const configuration = { taskPushNotificationConfig: webhook() };
        const { id } = await a.send(() => repeat(20_000), { configuration });
        expect(outputsOf(await until(() => hooks.find((one) => one.id === id)))).toEqual([
          TEXT + TEXT,
        ]);
      }));

    test('is still given chunk by chunk after a Last-Event-ID', async () => {
      const { id } = await a.send(async function* () {
        for (let n = 0; n < 300; n++) yield `${n} `;
      });
      await b.caller.get(id);
      const resumed = b.caller.with({ headers: { 'Last-Event-ID': '201' } });
      const events = await (await resumed.stream('SubscribeToTask', { id })).read();
      const chunks = events.flatMap(({ eventId, result }) =>
        result.artifactUpdate ? `${eventId}: ${result.artifactUpdate.artifact.parts[0].text}` : [],
      );
      expect(chunks.slice(0, 100)).toEqual(
        Array.from({ length: 100 }, (_, n) => `${202 + n}: ${200 + n} `),
      );
    });
  });

  test('merged chunks give the task, replay, conversation and size that single ones do', async () => {
    const text = fc.constantFrom(
      'a',
      '"',
      '\\',
      '\0',
      '\n',
      '\ud83d',
      '\ude00',
      '你',
      '"}]},"append":true}',
      '"parts":[{"text":"',
    );
    const piece = fc.tuple(
      text,
      fc.constantFrom('', '', '', '', 'step', 'progress', 'artifact', 'turn'),
    );
    const streams = fc.array(fc.array(piece, { minLength: 5, maxLength: 30 }), {
      minLength: 1,
      maxLength: 3,
    });
    const property = fc.asyncProperty(streams, async (all) => {
      const streamAll = (run) =>
        all.map((pieces, n) =>
          run.stream(`"parts":[{"text":"${n}`, async function* () {
            for (const [at, [chunk, also]] of pieces.entries()) {
              yield chunk;
              if (also === 'turn') await nextTurn();
              else if (also === 'step') await run.step(`${n} ${at}`, () => at);
              else if (also)
                await run[also](also === 'progress' ? chunk : { parts: [{ text: chunk }] });
            }
          }),
        );
      const { id } = await a.send(async (run) => {
        await Promise.all(streamAll(run));
      });
      const merged = await b.app.get(TaskReader).find('all', id, 'whole');
      const log = await storedLog(a.sql, id);
      const texts = (entries) =>
        [...new Replay(entries).output.artifacts].map(([key, past]) => [
          key,
          { ...past, position: undefined },
        ]);
      expect(merged.state).toBe('TASK_STATE_COMPLETED');
      expect(snapshotOf(merged)).toEqual(snapshotOf({ ...merged, log }));
      expect(turnsOf([merged.log])).toEqual(turnsOf([log]));
      expect(texts(merged.log)).toEqual(texts(log));
      expect(outputBytesOf(merged.log) / outputBytesOf(log)).toBeCloseTo(1, 1);
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test('chunks count against the output limit as they are stored, across a pause', async () => {
    const small = await startScripts({ options: { limits: { outputBytes: 200_000 } } });
    try {
      const task = await small.send(async (run) => {
        await run.stream('first', () => repeat(1000));
        await run.suspend('go', { prompt: 'Go?' });
        await run.stream('second', () => repeat(1000), { retries: 0 });
      });
      expect(stateOf(task)).toBe('INPUT_REQUIRED');
      expect(statusText(await small.caller.answer(task, 'yes'))).toMatch(/limits.outputBytes/);
    } finally {
      await small.close();
    }
  });

  describe('a large file in the opening message', () => {
    const contextId = randomUUID();
    const askTwice = async (run) => {
      for (const name of ['one', 'two']) await run.suspend(name, { prompt: `${name}?` });
      return run.files[0].raw.length;
    };
    const open = (configuration = {}, fields = {}) =>
      a.caller.send([{ text: script(askTwice) }, FILE], {
        ...fields,
        configuration: { historyLength: 0, ...configuration },
      });

    test('is not read for a list, a get or a conversation that does not show it', async () => {
      const task = await a.caller.answer(await open({}, { contextId }), 'first', brief);
      chill();
      const bytes = await bytesRead(async () => {
        const { tasks } = await b.caller.call('ListTasks', { contextId, historyLength: 0 });
        expect(tasks.map(stateOf)).toEqual(['INPUT_REQUIRED']);
        const { history } = await b.caller.call('GetTask', { id: task.id, historyLength: 3 });
        expect(history.map(({ parts }) => parts[0].text)).toEqual(['one?', 'first', 'two?']);
        const recall = async (run) => (await run.conversation())[0].content;
        expect(outputsOf(await b.send(recall, { contextId }))[0]).toMatch(/\n\[file: scan.pdf]$/);
      });
      expect(bytes).toBeLessThan(50_000);
      const { history } = await b.caller.call('GetTask', { id: task.id, historyLength: 4 });
      expect(history[0].parts[1]).toEqual(FILE);
    });

    test('is not read back for answers and webhooks by the replica that took it', async () => {
      await b.close();
      const bytes = await bytesRead(async () => {
        const task = await open({ taskPushNotificationConfig: webhook() });
        await a.caller.answer(task, 'first', brief);
        expect(outputsOf(await a.caller.answer(task, 'second', brief))).toEqual([FILE.raw.length]);
        await until(() => hooks.filter(({ id }) => id === task.id).length === 3);
        const sent = hooks.filter(({ id }) => id === task.id);
        expect(sent.map(({ history }) => history.length)).toEqual([2, 4, 5]);
      }).finally(async () => (b = await startScripts({ providers, options: a.options })));
      expect(bytes).toBeLessThan(50_000);
    });

    test('is read once by another replica', async () => {
      const task = await open();
      const bytes = await bytesRead(async () => {
        for (const text of ['first', 'second']) await b.caller.answer(task, text, brief);
      });
      expect(Math.round(bytes / FILE.raw.length)).toBe(1);
    });

    test('a field of a data part that only looks like one is whole in a conversation', async () => {
      const fields = { contextId: randomUUID() };
      const data = [{ raw: 'a'.repeat(5000) }];
      await a.caller.send([{ text: script(() => {}) }, { data }], fields);
      const task = await a.send(async (run) => (await run.conversation())[0].content, fields);
      expect(outputsOf(task)[0]).toContain(JSON.stringify(data));
    });
  });

  describe('a cached task', () => {
    const LONG = 'x'.repeat(5000);
    const cached = async (
      skill = async (run) => [LONG, await run.suspend('go', { prompt: LONG })],
    ) => {
      const task = await a.send(skill);
      await a.caller.get(task.id);
      expect(a.app.get(LogCache).known(task.id, 'visible')).not.toEqual([]);
      return task;
    };

    test('is not found by another caller, nor once it is deleted', async () => {
      const { id } = await cached();
      const stranger = a.caller.with({ token: await tokenFor('stranger') });
      await expect(stranger.get(id)).rejects.toMatchObject({ code: -32001 });
      await b.sql('DELETE FROM $schema.task WHERE id = $1', [id]);
      await expect(a.caller.get(id)).rejects.toMatchObject({ code: -32001 });
    });

    test('is not changed by code that changes what it was given', async () => {
      const { id } = await cached();
      (await a.tasks.get(id)).status.message.parts[0].text = 'changed';
      expect(statusText(await a.caller.get(id))).toBe(LONG);
    });

    test('shows a retry on another replica', async () => {
      let isBroken = true;
      const task = await cached(async (run) => {
        await run.artifact({ parts: [{ text: LONG }] });
        if (isBroken) throw new Error('Broken.');
        return ['mended'];
      });
      isBroken = false;
      await b.admin.post(`tasks/${task.id}/retry`);
      expect(outputsOf(await a.reaches(task, 'COMPLETED'))).toEqual([LONG, ['mended']]);
    });

    test('is read anew when the database has other events, as after a failover', async () => {
      const { id } = await cached();
      await a.sql(
        `UPDATE $schema.event SET body = replace(body, 'xx', 'yy'), at = now() WHERE task_id = $1 AND seq > 1`,
        [id],
      );
      expect(statusText(await a.caller.get(id))).toBe('y'.repeat(5000));
    });
  });
});
