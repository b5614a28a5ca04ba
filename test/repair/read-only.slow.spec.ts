import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { A2AAgent, A2AHealthIndicator, A2AModule, getRemoteAgentToken, Skill } from 'nest-a2a';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { withWebhook } from '../admin/support/admin.js';
import { pgBouncer, startPgBouncer } from '../support/replicas/pgbouncer.js';
import { fail, notebook, script, startScripts } from '../support/scripts.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message } from '../support/wire.js';

const { notes, note } = notebook();

@A2AAgent({ id: 'direct', name: 'Direct', description: 'Replies.' })
class DirectAgent {
  @Skill({ description: 'Replies.', reply: 'message' }) reply() {
    return note('replied')();
  }
}

/** Every row of every table of the schema, and the position of each sequence. */
async function dumpOf(schema) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const relations = await client.query(
    `SELECT oid::regclass::text AS name, relkind FROM pg_class WHERE relnamespace = $1::regnamespace AND relkind IN ('r', 'S') ORDER BY 1`,
    [schema],
  );
  const dump = {};
  for (const { name, relkind } of relations.rows) {
    const columns = relkind === 'S' ? 'last_value' : 'xmin::text, t::text';
    dump[name] = (
      await client.query(`SELECT ${columns} FROM ${name} t ORDER BY ${relkind === 'S' ? 1 : 2}`)
    ).rows;
  }
  await client.end();
  return dump;
}

describeOnPostgres('a read-only replica on a copy of a busy database', () => {
  const requests = [];
  const outside = createServer((request, response) => {
    requests.push(request.url);
    request.resume();
    response.writeHead(500, { Connection: 'close' }).end();
  });
  const tasks: any = {};
  let options, imports, copy, dump;
  const startCopy = (more = {}) =>
    startScripts({
      options: { ...options, readOnly: true, retention: { maxAgeMs: 1 }, ...more },
      imports,
      providers: [DirectAgent],
    });

  // It has a webhook to send, a timer that is due, a run to take over, a queued task and old ones to purge.
  beforeAll(async () => {
    await once(outside.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(outside.address() as any).port}`;
    imports = [A2AModule.forRemote({ name: 'bank', url })];
    const live = await startScripts({ options: { approvals: true } });
    ({ options } = live);
    tasks.hooked = await live.send(() => 'done', withWebhook({ url: `${url}/hook` }));
    tasks.failed = await live.send(fail('Broken.'));
    tasks.asking = await live.send((run) => run.suspend('ok', { prompt: 'Ok?' }));
    for (const name of ['due', 'lost', 'queued']) {
      tasks[name] = await live.start((run) =>
        run.sleep('nap', 3600_000).then(() => run.step('s', note(name))),
      );
      await live.unloaded(tasks[name]);
    }
    await until(() => requests.length > 0);
    await live.close();
    const client = new pg.Client(databaseUrl);
    await client.connect();
    await client.query(`SET search_path = ${options.schema};
      UPDATE task SET due_at = now() WHERE id = '${tasks.due.id}';
      UPDATE task SET run_state = 'running', lease = gen_random_uuid(), lease_expires_at = now(), due_at = NULL WHERE id = '${tasks.lost.id}';
      UPDATE task SET run_state = 'queued', queued_at = now(), due_at = NULL WHERE id = '${tasks.queued.id}';
      UPDATE job SET start_after = now()`);
    await client.end();
    requests.length = 0;
    dump = await dumpOf(options.schema);
    copy = await startCopy();
  });
  afterAll(() => void outside.close());

  test('serves cards, reads and a check', async () => {
    const { id } = tasks.asking;
    expect((await fetch(`${copy.url}/a2a/script/.well-known/agent-card.json`)).status).toBe(200);
    const paths = [
      'me',
      'agents',
      'stats',
      'tasks',
      'failures',
      'approvals',
      'deliveries',
      'audit',
      ...['', '/events', '/signals'].map((end) => `tasks/${id}${end}`),
    ];
    for (const path of paths) await copy.admin.get(path);
    expect((await (await copy.admin.stream(tasks.asking))('suspended')).length).toBeGreaterThan(1);
    expect((await copy.admin.post('tasks/check')).body).toEqual({ checked: 4, problems: [] });
    expect((await copy.app.get(A2AHealthIndicator).isHealthy()).a2a.status).toBe('up');
  });

  test('refuses all else, and says why', async () => {
    const [asking, failed] = [`tasks/${tasks.asking.id}`, `tasks/${tasks.failed.id}`];
    const [delivery] = (await copy.admin.get('deliveries')).items;
    for (const [method, path, body] of [
      ['POST', `${asking}/answer`, { text: 'yes' }],
      ['POST', `${asking}/signal`, { topic: 'go' }],
      ['POST', `${asking}/cancel`],
      ['POST', `${failed}/retry`],
      ['GET', `${failed}/export`],
      ['DELETE', failed],
      ...['retry', 'cancel', 'purge'].map((action) => [
        'POST',
        `tasks/${action}`,
        { agent: 'script' },
      ]),
      ['POST', 'agents/script/skills/plain/pause'],
      ['POST', `deliveries/${delivery.id}/retry`],
    ] as any[]) {
      const { status, text } = await copy.admin.request(method, path, body);
      expect([path, status, text]).toEqual([path, 409, expect.stringContaining('read-only')]);
    }
    for (const agent of ['script', 'direct']) {
      const wire = copy.agent(agent, { token: await tokenFor('caller') });
      const { error } = await wire.rpc('SendMessage', { message: message(script(note('ran'))) });
      expect(error.message).toContain('read-only');
    }
    expect((await copy.admin.get('remotes')).items).toMatchObject([
      { usable: false, error: expect.stringContaining('read-only') },
    ]);
    await expect(copy.app.get(getRemoteAgentToken('bank')).generate('Pay.')).rejects.toThrow(
      'read-only',
    );
  });

  test("writes nothing in the app's own transaction", async () => {
    const source = await new DataSource({ type: 'postgres', url: databaseUrl }).initialize();
    const start = (transaction) =>
      copy.tasks.start({ agent: 'script', text: script(note('ran')), transaction });
    await expect(source.transaction(start).finally(() => source.destroy())).rejects.toThrow(
      'read-only',
    );
  });

  (pgBouncer ? test : test.skip)(
    'is read-only behind a pooler too, and leaves its sessions writable',
    async () => {
      const pooler = await startPgBouncer(2);
      const pooled = await startCopy({ database: { url: pooler.url } });
      const client = new pg.Client(pooler.url);
      try {
        await expect(pooled.tasks.cancel(tasks.asking.id)).rejects.toThrow('read-only');
        await expect(pooled.tasks.signal(tasks.asking.id, 'go')).rejects.toThrow('read-only');
        await client.connect();
        expect((await client.query('SHOW transaction_read_only')).rows).toEqual([
          { transaction_read_only: 'off' },
        ]);
      } finally {
        await Promise.all([client.end(), pooled.close()]);
        await pooler.stop();
      }
    },
  );

  test('has changed, run and sent nothing by the end, where another replica does all three', async () => {
    await copy.close();
    expect([await dumpOf(options.schema), notes, requests]).toEqual([dump, [], []]);

    const live = await startCopy({ readOnly: false, retention: undefined });
    await until(() => requests.length > 0).finally(() => live.close());
    expect(await dumpOf(options.schema)).not.toEqual(dump);
  });

  test('migrates nothing, and says so', async () => {
    await expect(startCopy({ schema: freshStore().schema })).rejects.toThrow(
      /pending migrations, and "readOnly" is true/,
    );
  });
});
