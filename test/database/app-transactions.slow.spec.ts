import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { DataSource, EntitySchema } from 'typeorm';
import { A2AConfig } from '../../src/lib/config.js';
import { Database } from '../../src/store/connection/database.js';
import { DeliveryEntity } from '../../src/store/entities.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';

Logger.overrideLogger(false);

const { schema } = freshStore();
const table = `entry_${schema}`;
const Entry = new EntitySchema<any>({
  name: table,
  columns: { id: { type: 'integer', primary: true } },
});

async function open(database) {
  const opened = new Database(new A2AConfig({ database, schema, auth: 'none' }));
  await opened.open();
  return opened;
}

describe.each([
  ['embedded', { embedded: 'memory://' }],
  ...(databaseUrl ? [['url', { url: databaseUrl, poolSize: 1 }]] : []),
] as any)("the app's transactions with { %s }", (_name, options: any) => {
  let database, app;
  const audited = (actor) =>
    database.query(`SELECT FROM ${schema}.audit WHERE actor = $1`, [actor]);
  const book = async (manager, id) => {
    await manager.insert(Entry, { id });
    const sql = await database.within(manager);
    await sql.query(`INSERT INTO ${schema}.audit (actor, action, details) VALUES ($1, '', '')`, [
      String(id),
    ]);
    return sql;
  };

  beforeAll(async () => {
    database = await open({ ...options, entities: [Entry] });
    await database.query(`CREATE TABLE public.${table} (id integer PRIMARY KEY)`);
    app = await database.app();
  });
  afterAll(() => database.close());

  test('commit our writes with their own', async () => {
    await app.transaction(async (manager) => {
      const sql = await book(manager, 1);
      expect(await sql.orm((orm) => orm.count(DeliveryEntity))).toBe(0);
    });
    expect(await app.manager.findBy(Entry, { id: 1 })).toEqual([{ id: 1 }]);
    expect(await audited('1')).toHaveLength(1);
  });

  test('roll our writes back with their own', async () => {
    const refused = app.transaction(async (manager) => {
      await book(manager, 2);
      throw new Error('No.');
    });
    await expect(refused).rejects.toThrow('No.');
    expect(await app.manager.findBy(Entry, { id: 2 })).toEqual([]);
    expect(await audited('2')).toEqual([]);
  });

  test('have a client that writes and reads values as pg does', async () => {
    const at = new Date('2030-02-01T03:04:05.678Z');
    const values = [at, { a: [1] }, ['a"', null], Buffer.of(0, 255), 2n ** 60n, false];
    const text = `SELECT $1::timestamptz, $2::jsonb, $3::text[], $4::bytea, $5::int8, $6::bool, 1.5 AS n, 2 AS n`;
    await app.transaction(async ({ queryRunner }) => {
      const client = await queryRunner.connect();
      const { rows, rowCount } = await client.query({ text, rowMode: 'array' }, values);
      expect([rows, rowCount]).toEqual([[[...values.with(4, String(2n ** 60n)), '1.5', 2]], 1]);
      const types = { getTypeParser: () => String };
      expect((await client.query({ text: 'SELECT true AS a', types })).rows).toEqual([{ a: 't' }]);
      const change = `WITH one AS (SELECT 9 AS id) INSERT INTO public.${table} TABLE one`;
      expect(await client.query(change)).toMatchObject({ command: 'INSERT', rowCount: 1 });
    });
  });

  if (databaseUrl && options.embedded) {
    test("are refused through another ORM's pool, with what a test must do", async () => {
      const other = await new DataSource({ type: 'postgres', url: databaseUrl }).initialize();
      const via = {
        transaction: (work) => other.transaction(work),
        query: (manager, text, values) => manager.query(text, values),
      };
      const begun = database.appTransaction(() => {}, new AbortController().signal, via);
      await expect(begun.finally(() => other.destroy())).rejects.toThrow(/embedded.*URL.*tester/);
    });
  }

  test('are refused unless they are open', async () => {
    await expect(database.within(app.manager)).rejects.toThrow('an open transaction');
    await expect(database.within(undefined)).rejects.toThrow('an open transaction');
    const late = await app.transaction((manager) => database.within(manager));
    await expect(late.query('SELECT 1')).rejects.toThrow('an open transaction');
  });
});

describeOnPostgres("a host's DataSource", () => {
  test('has its own parsers and DateStyle, while we read with ours', async () => {
    const extra = { types: { getTypeParser: () => String }, options: '-c DateStyle=German' };
    const host = await new DataSource({ type: 'postgres', url: databaseUrl, extra }).initialize();
    const database = await open(host);
    const text = `SELECT '2030-02-01Z'::timestamptz AS at, 1 AS n, '[1]'::jsonb AS json`;
    const ours = [{ at: new Date('2030-02-01'), n: 1, json: [1] }];
    try {
      expect(await database.app()).toBe(host);
      expect(await database.query(text)).toEqual(ours);
      await host.transaction(async (manager) => {
        expect(await (await database.within(manager)).query(text)).toEqual(ours);
        const [theirs] = await manager.query(text);
        expect(theirs).toEqual({ at: expect.stringMatching(/\.2030 /), n: '1', json: '[1]' });
      });
    } finally {
      await Promise.all([database.close(), host.destroy()]);
    }
  });

  test('keeps the settings that each of its transactions chose', async () => {
    const host = await new DataSource({ type: 'postgres', url: databaseUrl }).initialize();
    const database = await open(host);
    const pathAfterOurSql = (tenant) =>
      host.transaction(async (manager) => {
        await manager.query(`SET LOCAL search_path = ${tenant}, pg_catalog`);
        await (await database.within(manager)).query('SELECT 1');
        return (await manager.query('SHOW search_path'))[0].search_path;
      });
    try {
      expect(await pathAfterOurSql('ann')).toBe('ann, pg_catalog');
      expect(await pathAfterOurSql('bob')).toBe('bob, pg_catalog');
    } finally {
      await Promise.all([database.close(), host.destroy()]);
    }
  });

  test('is refused if it is on another database', async () => {
    const database = await open({ url: databaseUrl });
    await database.query(`CREATE DATABASE ${schema} TEMPLATE template0`);
    const url = Object.assign(new URL(databaseUrl), { pathname: schema }).href;
    const other = await new DataSource({ type: 'postgres', url }).initialize();
    try {
      const joined = other.transaction((manager) => database.within(manager));
      await expect(joined).rejects.toThrow('is on another database');
    } finally {
      await Promise.all([database.close(), other.destroy()]);
    }
  });

  test('cannot take our pool with slow transactions', async () => {
    const database = await open({ url: databaseUrl, poolSize: 1 });
    const rows = (await database.app()).transaction(() => database.query('SELECT 1 AS n'));
    expect(await rows.finally(() => database.close())).toEqual([{ n: 1 }]);
  });
});
