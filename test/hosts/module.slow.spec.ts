import { once } from 'node:events';
import { afterEach, describe, expect, test } from '@jest/globals';
import { Injectable, Module } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { TypeOrmModule } from '@nestjs/typeorm';
import express from 'express';
import { ExpressAdapter } from '@nestjs/platform-express';
import { A2AAgent, A2AModule, Skill } from 'nest-a2a';
import { DataSource, EntitySchema } from 'typeorm';
import { startApp } from '../support/app.js';
import { built } from '../support/build.js';
import { databaseUrl, describeOnPostgres, freshStore } from '../support/database.js';
import { startProgram } from '../support/program.js';
import { jwtAuth } from '../support/tokens.js';
import { until } from '../support/until.js';
import { message, outputsOf, stateOf, Wire } from '../support/wire.js';
import { EchoAgent, PLATFORMS } from './support/host.js';

const store = freshStore();
const options = { ...store, auth: 'none' as const, prefix: 'agents' };

const cleanUps = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

async function serve(imports, adapter?) {
  const module = await Test.createTestingModule({ imports, providers: [EchoAgent] }).compile();
  const app = module.createNestApplication(adapter, { logger: false });
  cleanUps.push(() => app.close());
  await app.setGlobalPrefix('api').listen(0, '127.0.0.1');
  return { app, agent: new Wire(`${await app.getUrl()}/api/agents/a2a/echo`) };
}

@Injectable()
class Settings {
  async createA2AOptions() {
    return options;
  }
}

@Module({ providers: [Settings], exports: [Settings] })
class SettingsModule {}

describe.each(PLATFORMS)('on %s', (platform, adapter) => {
  const imports = [SettingsModule];
  test.each([
    ['useFactory', { imports, inject: [Settings], useFactory: (it) => it.createA2AOptions() }],
    ['useClass', { useClass: Settings }],
    ['useExisting', { imports, useExisting: Settings }],
  ])('a testing module with %s reads its own bodies, under the async prefix', async (_, given) => {
    const { agent } = await serve([A2AModule.forRootAsync(given)], adapter());
    expect((await (await agent.post('{')).json()).error.code).toBe(-32700);
    expect(stateOf(await agent.send('a'.repeat(1_100_000)))).toBe('COMPLETED');
  });

  test('the process exits by itself after app.close(), with streams and sends open', async () => {
    const program = await startProgram(built('test/hosts/support/closing-app.ts'), {
      PLATFORM: platform,
      OPTIONS: JSON.stringify({ ...freshStore(), auth: 'none', runs: { shutdownGraceMs: 100 } }),
    });
    cleanUps.push(() => program.stop());
    const idle = new Wire(`${program.url}/a2a/idle`);
    const paused = await idle.send('x', { skill: 'ask' });
    const streams = [
      await idle.stream('SubscribeToTask', { id: paused.id }),
      await idle.stream('SendStreamingMessage', { message: message('x') }),
    ];
    const blocked = idle.rpc('SendMessage', { message: message('x') });
    await until(async () => (await idle.call('ListTasks')).totalSize === 3);

    const exited = once(program.child, 'exit');
    program.child.stdin.end();
    await Promise.all([blocked, ...streams.map((stream) => stream.read())]);
    expect(await exited).toEqual([0, null]);
    expect(program.output().trim()).toBe(program.url);
  });
});

test('a body that a parser ahead of Nest has read is used as it is', async () => {
  const adapter = new ExpressAdapter(express().use(express.json()));
  const { agent } = await serve([A2AModule.forRoot(options)], adapter);
  expect(outputsOf(await agent.send('hi'))).toEqual(['hi']);
});

test('two apps in one process keep their own routes, agents, auth and tasks', async () => {
  @A2AAgent({ id: 'other', name: 'Other', description: 'Is elsewhere.' })
  class OtherAgent {
    @Skill({ description: 'Nothing.' }) nothing() {}
  }
  const [open, locked] = await Promise.all([
    startApp({ providers: [EchoAgent], options: store }),
    startApp({ providers: [OtherAgent], options: { auth: jwtAuth, prefix: 'locked' } }),
  ]);
  cleanUps.push(open.close);
  const card = async ({ url }) => (await fetch(`${url}/.well-known/agent-card.json`)).json();
  expect((await card(open)).url).toBe(`${open.url}/a2a/echo`);
  expect((await card(locked)).url).toBe(`${locked.url}/locked/a2a/other`);
  expect((await open.agent('other').rpc('ListTasks')).status).toBe(404);
  expect((await new Wire((await card(locked)).url).rpc('ListTasks')).status).toBe(401);
  await open.agent('echo').send('hi');
  expect(await locked.sql('SELECT id FROM $schema.task')).toEqual([]);
  await locked.close();
  expect(outputsOf(await open.agent('echo').send('still'))).toEqual(['still']);
});

describeOnPostgres("the host's TypeORM connection", () => {
  test('lends its settings, and gains no entity, table or migration', async () => {
    const { schema } = freshStore();
    const Note = new EntitySchema({
      name: 'note',
      columns: { id: { type: 'int', primary: true } },
    });
    const { app, agent } = await serve([
      TypeOrmModule.forRoot({ type: 'postgres', url: databaseUrl, schema, entities: [Note] }),
      A2AModule.forRootAsync({
        inject: [DataSource],
        useFactory: (database) => ({ ...options, database }),
      }),
    ]);
    const own = app.get(DataSource);
    await own.query(`CREATE SCHEMA ${schema}`);
    await own.synchronize();
    await own.getRepository(Note).insert({ id: 1 });
    expect(outputsOf(await agent.send('hi'))).toEqual(['hi']);
    expect(own.entityMetadatas.map(({ name }) => name)).toEqual(['note']);
    expect(own.migrations).toEqual([]);
    const tables = await own.query('SELECT tablename FROM pg_tables WHERE schemaname = $1', [
      schema,
    ]);
    expect(tables).toEqual([{ tablename: 'note' }]);
  });

  test('is still open after the app has closed', async () => {
    const database = await new DataSource({ type: 'postgres', url: databaseUrl }).initialize();
    cleanUps.push(() => database.destroy());
    await (await startApp({ providers: [EchoAgent], options: { ...store, database } })).close();
    expect(await database.query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
  });
});
