import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Run, Skill, TaskFailedError } from 'nest-a2a';
import pg from 'pg';
import { z } from 'zod';
import { note, settings } from '../../support/replicas/settings.js';
import { BasicSkills, description, markedStep } from './basic.js';
import { CHILDREN, CONCURRENCY, MOST, RATE, ROUNDS, SIGNALS, VOTERS } from '../workload.js';

const { schema } = settings.options;

/** An ORM with a pool of its own. Only its own time-out can notice a silent connection there. */
const pool = new pg.Pool({
  connectionString: settings.options.database.url,
  max: 4,
  query_timeout: 10_000,
  connectionTimeoutMillis: 10_000,
});
pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

const via = {
  query: (client, text, values) => client.query(text, values),
  async transaction(work) {
    const client = await pool.connect();
    try {
      await client.query('BEGIN');
      await work(client);
      await client.query('COMMIT');
      client.release();
    } catch (error) {
      client.release(true);
      throw error;
    }
  },
};

/** Moves money between two accounts, which it locks in order, and enters that in the ledger. */
async function move(db, run, name, amount) {
  const mark = randomUUID();
  const [low, high] = run.data.accounts;
  for (const [account, change] of [
    [low, -amount],
    [high, amount],
  ]) {
    await db.query(
      `WITH entered AS (INSERT INTO ${schema}.ledger VALUES ($1, $2, $3, $4, $5))
       UPDATE ${schema}.account SET balance = balance + $5 WHERE id = $4`,
      [run.taskId, name, mark, account, change],
    );
  }
  await sleep(run.data.ms / 20);
  return mark;
}

/** A step whose undo is noted. */
function hold(run, name) {
  const undo = async () => {
    note(run, `undo ${name}`);
    await sleep(run.data.ms / 4);
  };
  return markedStep(run, name, { undo });
}

/** What JSON would lose. */
const unusual = () =>
  new Map<unknown, unknown>([
    [1n, new Uint8Array([1, 2])],
    [NaN, new Set(['a'])],
  ]);

/** The eraser finds a task by this label. */
const labelWithPerson = (run) => run.label({ person: run.contextId });

export class DurableSkills extends BasicSkills {
  @Skill({ description })
  async sleeps(@Run() run) {
    const kept = await run.step('keep', unusual);
    await run.sleep('due', run.data.ms * 6);
    if (!isDeepStrictEqual(kept, unusual())) throw new TaskFailedError('A stored value changed.');
    return [await markedStep(run, 'woke')];
  }

  @Skill({ description })
  async listens(@Run() run) {
    const signals = [];
    for (let n = 0; n < SIGNALS; n++) {
      signals.push(await run.waitForSignal(`signal ${n}`, { topic: 'news' }));
      if (n === 0) await markedStep(run, 'between');
    }
    return { signals };
  }

  /** Its caller is still sending when it ends, so some messages are unread then, or come too late. */
  @Skill({ description, messages: true })
  async hears(@Run() run) {
    const heard = [await run.nextMessage('first')];
    await markedStep(run, 'between');
    heard.push(...(await run.takeMessages('meanwhile')));
    const { value } = await run.race('more', {
      message: () => run.nextMessage('next'),
      timer: () => run.sleep('timer', run.data.otherMs / 4),
    });
    if (value) heard.push(value);
    await markedStep(run, 'last');
    return { heard: heard.map(({ messageId }) => messageId) };
  }

  /** The sleep after the race unloads it, so that the race is replayed. */
  @Skill({ description })
  async races(@Run() run) {
    const { key } = await run.race('first', {
      timer: () => run.sleep('timer', run.data.otherMs),
      signal: () => run.waitForSignal('news'),
      step: () => markedStep(run, 'step'),
    });
    note(run, 'winner', { key });
    await run.sleep('after', 1200);
    return { key };
  }

  /** The loser may be in its step, or past it. */
  @Skill({ description })
  async holds(@Run() run) {
    const { key } = await run.race('first', {
      quick: () => hold(run, 'hold quick').then(() => run.sleep('confirm', run.data.otherMs)),
      slow: () => run.sleep('find', 100).then(() => hold(run, 'hold slow')),
    });
    note(run, 'winner', { key });
    await run.sleep('after', 1200);
    return { key };
  }

  /** Its long sleep unloads it, so that a replay begins at a later round. */
  @Skill({ description })
  loops(@Run() run) {
    return run.loop('rounds', [], async (earlier) => {
      const round = earlier.length + 1;
      const marks = [...earlier, await markedStep(run, 'work', { facts: { round } })];
      await run.sleep('nap', round === 2 ? 1200 : run.data.otherMs);
      return round < ROUNDS ? { next: marks } : { done: marks };
    });
  }

  @Skill({ description })
  async delegates(@Run() run) {
    await labelWithPerson(run);
    const children = Array.from({ length: CHILDREN }, (_, n) =>
      run.delegate(`child ${n}`, this.agent, { ms: run.data.ms }, { skill: 'child' }),
    );
    return { marks: (await Promise.all(children)).map(({ text }) => text) };
  }

  @Skill({ description })
  child(@Run() run) {
    return markedStep(run, 'work');
  }

  @Skill({ description })
  async pays(@Run() run) {
    const { ms: amount, fails } = run.data;
    // A third each go through the manager, the client and an adapter.
    const way = amount % 3;
    const book =
      (name, change) =>
      (tx, { client }) =>
        move(way === 1 ? client : tx, run, name, change);
    const booking = await run.transaction('book', book('book', amount), {
      undo: book('reverse', -amount),
      ...(way === 2 && { via }),
    });
    const held = await hold(run, 'hold');
    await run.sleep('due', run.data.otherMs);
    if (fails) throw new TaskFailedError('The bank said no.');
    return [booking, held];
  }

  @Skill({ description })
  async votes(@Run() run) {
    await labelWithPerson(run);
    const rules = { approvers: { ids: VOTERS }, count: VOTERS.length };
    const { approved, votes } = await run.approval('sign-off', { prompt: 'Pay?', ...rules });
    await markedStep(run, 'pay');
    return { approved, voters: votes.map(({ by }) => by.id).sort() };
  }

  /** Inside a step, only the task's own run can judge a vote's data. Outside, any replica does. */
  @Skill({ description })
  async amends(@Run() run) {
    const ask = async () => {
      const { data, votes } = await run.approval('sign-off', {
        prompt: 'Pay?',
        schema: z.object({ amount: z.number() }).refine(({ amount }) => amount <= MOST),
        approvers: { ids: VOTERS },
        count: VOTERS.length,
      });
      const agreed = votes.map(({ by, reason }) => [by.id, reason]);
      return { amount: data.amount, agreed: agreed.sort(([a], [b]) => a.localeCompare(b)) };
    };
    const result = await (run.data.key % 2 ? ask() : run.step('review', ask));
    await markedStep(run, 'pay', { facts: { paid: result.amount } });
    return result;
  }

  /** A try that is stored lay wholly within its lease, so its times show what ran at once. */
  @Skill({ description, concurrency: { limit: CONCURRENCY, per: ({ input }: any) => input.key } })
  limited(@Run() run) {
    return run.step('span', async () => {
      const from = Date.now();
      await sleep(run.data.ms / 2);
      return { from, to: Date.now() };
    });
  }

  @Skill({ description, rate: RATE })
  async rated(@Run() run) {
    return [await markedStep(run, 'call')];
  }
}
