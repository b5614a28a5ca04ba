import { randomUUID } from 'node:crypto';
import compress from '@fastify/compress';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Catch, Injectable, Scope, ValidationPipe, VersioningType } from '@nestjs/common';
import { APP_GUARD, APP_INTERCEPTOR } from '@nestjs/core';
import compression from 'compression';
import { map, tap } from 'rxjs';
import { startApp } from '../support/app.js';
import { freshStore } from '../support/database.js';
import { message, messageV03, outputsOf, Wire } from '../support/wire.js';
import { EchoAgent, NotesController, PLATFORMS, postJson, released } from './support/host.js';

const ORIGIN = 'https://app.example';
const store = freshStore();

@Catch()
class CatchAll {
  catch(error, host) {
    const status = error.getStatus?.() ?? error.statusCode ?? 500;
    host.switchToHttp().getResponse().status(status).send({ caught: true });
  }
}

/** Wraps each result, and sets a header once the handler is done. */
const envelope = {
  intercept: (context, next) =>
    next.handle().pipe(
      tap(() => context.switchToHttp().getResponse().header('X-Took', '1')),
      map((data) => ({ data })),
    ),
};

@Injectable({ scope: Scope.REQUEST })
class PerRequest {
  canActivate = (context) => Boolean(context.switchToHttp().getResponse().header('X-Seen', 'yes'));
  intercept = (_, next) => next.handle();
}

async function grown(app) {
  app.setGlobalPrefix('api', { exclude: ['health'] });
  app.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
  app.useGlobalPipes(
    new ValidationPipe({
      whitelist: true,
      forbidNonWhitelisted: true,
      transform: true,
      validateCustomDecorators: true,
    }),
  );
  app.useGlobalInterceptors(envelope);
  app.useGlobalFilters(new CatchAll());
  app.enableCors({ origin: [ORIGIN] });
  if (app.getHttpAdapter().getType() === 'fastify') await app.register(compress, { threshold: 0 });
  else app.use(compression({ threshold: 0 }));
}

/** Each host, with what comes before an agent's own routes and before its card. */
const HOSTS: [string, any][] = [
  ['a bare host', { prefix: '' }],
  [
    'a host with a prefix, versions, a strict pipe, an envelope, a filter, CORS and compression',
    { prefix: '/api', configure: grown, isGrown: true },
  ],
  [
    'a host with no body parser, header versions and request-scoped global enhancers',
    {
      prefix: '/api/v2/Agents',
      options: { prefix: ' /Agents/ ' },
      appOptions: { bodyParser: false },
      providers: [APP_GUARD, APP_INTERCEPTOR].map((provide) => ({ provide, useClass: PerRequest })),
      configure(app) {
        app.setGlobalPrefix('/api/v2/');
        app.enableVersioning({ type: VersioningType.HEADER, header: 'A2A-Version' });
      },
    },
  ],
  [
    'a host that excludes the agents from its prefix',
    {
      prefix: '',
      fastify: { routerOptions: { ignoreTrailingSlash: true } },
      cardPrefix: '/api',
      configure: (app) => app.setGlobalPrefix('api', { exclude: ['a2a/{*rest}'] }),
    },
  ],
];

describe.each(PLATFORMS)('on %s', (platform, adapter) => {
  describe.each(HOSTS)('%s', (_, { prefix, cardPrefix = prefix, isGrown, fastify, ...setup }) => {
    let host, url, agent: Wire;
    beforeAll(async () => {
      host = await startApp({
        ...setup,
        adapter: adapter(fastify),
        options: { ...store, ...setup.options },
        providers: [EchoAgent, ...(setup.providers ?? [])],
        controllers: [NotesController],
      });
      url = `${host.url}${prefix}/a2a/echo`;
      agent = new Wire(url);
    });
    afterAll(() => host.close());

    test('serves cards whose URLs are the mounted routes', async () => {
      for (const path of [
        '/.well-known/agent-card.json',
        '/.well-known/agent.json',
        `${cardPrefix}/.well-known/echo/agent-card.json`,
      ]) {
        const card = await (await fetch(host.url + path)).json();
        expect(card.supportedInterfaces.map((one) => one.url)).toEqual([url, url, url]);
      }
      const keys = await fetch(`${host.url}${cardPrefix}/.well-known/a2a-jwks.json`);
      expect(await keys.json()).toEqual({ keys: [] });
    });

    test.each(['', '/', '?a=b'])('answers JSON-RPC at the URL followed by "%s"', async (end) => {
      const text = 'é'.repeat(600_000);
      expect(outputsOf(await new Wire(url + end).send(text, { unknown: 1 }))).toEqual([text]);
      const old = new Wire(url + end, { version: '' });
      expect(await old.call('message/send', { message: messageV03('hi') })).toMatchObject({
        kind: 'task',
        status: { state: 'completed' },
      });
    });

    test('answers HTTP+JSON', async () => {
      const type = { 'Content-Type': 'application/a2a+json' };
      const sent = await postJson(`${url}/message:send`, { message: message('hi') }, type);
      expect(sent.headers.get('content-type')).toMatch(/^application\/a2a\+json/);
      const { task } = await sent.json();
      const headers = { 'A2A-Version': '1.0' };
      expect(await (await fetch(`${url}/tasks/${task.id}`, { headers })).json()).toEqual(task);
      const canceled = await postJson(`${url}/tasks/${task.id}:cancel`, '');
      expect((await canceled.json()).error.details[0].reason).toBe('TASK_NOT_CANCELABLE');
      const config = `${url}/tasks/${task.id}/pushNotificationConfigs/none`;
      const deleted = await fetch(config, { method: 'DELETE', headers: { ...headers, ...type } });
      expect(await deleted.json()).toEqual({});
    });

    test("gives the protocol's errors", async () => {
      const codeOf = async (response) => (await (await response).json()).error.code;
      expect(await codeOf(agent.post('{'))).toBe(-32700);
      expect(await codeOf(postJson(url, '{}', { 'Content-Type': 'text/plain' }))).toBe(-32005);
      expect(await codeOf(postJson(url, '{}', { 'Content-Encoding': 'gzip' }))).toBe(-32005);
      expect((await agent.rpc('GetTask', { id: 'none' })).error.code).toBe(-32001);
      expect(await new Wire(`${url}2`).rpc('GetTask')).toMatchObject({
        status: 404,
        error: { code: -32601 },
      });
    });

    test('sends each event of a stream as it happens', async () => {
      const key = randomUUID();
      const stream = await agent
        .with({ headers: { 'Accept-Encoding': 'gzip', Origin: ORIGIN } })
        .stream('SendStreamingMessage', { message: message(key), metadata: { skillId: 'held' } });
      const early = await stream.read(({ result }) => result.artifactUpdate);
      expect(early.at(-1).result.artifactUpdate.artifact.parts).toEqual([{ text: 'first' }]);
      released.add(key);
      const { result } = (await stream.read()).at(-1);
      expect(result.statusUpdate.status.state).toBe('TASK_STATE_COMPLETED');
      const allowed = stream.response.headers.get('access-control-allow-origin');
      expect(allowed).toBe(isGrown ? ORIGIN : null);
    });

    if (isGrown) {
      test("keeps the host's CORS and its Vary", async () => {
        const preflight = await fetch(url, {
          method: 'OPTIONS',
          headers: {
            Origin: ORIGIN,
            'Access-Control-Request-Method': 'POST',
            'Access-Control-Request-Headers': 'a2a-version,authorization',
          },
        });
        expect(preflight.status).toBe(204);
        expect(preflight.headers.get('access-control-allow-headers')).toContain('a2a-version');
        const headers = { Origin: ORIGIN };
        const card = await fetch(`${host.url}/.well-known/agent-card.json`, { headers });
        expect(card.headers.get('access-control-allow-origin')).toBe(ORIGIN);
        expect(card.headers.get('vary').split(/,\s*/)).toEqual(
          expect.arrayContaining(['Origin', 'A2A-Version']),
        );
      });

      test("leaves the host's routes under its own pipe, envelope, filter and limit", async () => {
        const notes = `${host.url}/api/v1/notes`;
        expect(await (await fetch(`${host.url}/v1/health`)).json()).toEqual({ data: { ok: true } });
        expect(await (await postJson(notes, { text: 'a' })).json()).toEqual({
          data: { length: 1 },
        });
        expect(await (await postJson(notes, { text: 'a', b: 1 })).json()).toEqual({ caught: true });
        const limit = platform === 'Express' ? 102_400 : 1_048_576;
        expect((await postJson(notes, { text: 'a'.repeat(limit) })).status).toBe(413);
      });
    }

    if (cardPrefix === '') {
      test("parses the body of a host's route that is beside ours", async () => {
        const response = await postJson(`${host.url}/a2a/settings`, { text: 'abc' });
        expect(await response.json()).toEqual({ length: 3 });
      });
    }

    test('logs no error', () => {
      expect(host.logs.filter((line) => /error|failed/i.test(line))).toEqual([]);
    });
  });
});
