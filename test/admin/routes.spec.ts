import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { ValidationPipe } from '@nestjs/common';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { map } from 'rxjs';
import { z } from 'zod';
import { JobQueue } from '../../src/store/jobs/job-queue.js';
import { ListenerRepository, queueOf } from '../../src/store/webhooks/listener.repository.js';
import { tokenFor } from '../support/tokens.js';
import { questionOf, Wire } from '../support/wire.js';
import { Admin, startDesk, startReceiver, withWebhook } from './support/admin.js';

/** Each operation of the OpenAPI document, with its `method` and `path`. */
async function operationsOf(admin) {
  const { paths } = await admin.get('openapi.json');
  return Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path: `${operation.servers?.[0].url ?? '.'}${path}`.replace(/^\.\//, ''),
    })),
  );
}

describe.each([
  ['Express', () => undefined],
  ['Fastify', () => new FastifyAdapter()],
])('on %s, in a host with a prefix, a pipe, an envelope and a filter', (platform, adapter) => {
  const ROOT = '/api/v1/agents';
  let desk, admin, ann, receiver;

  beforeAll(async () => {
    ({ admin } = desk = await startDesk({
      adapter: adapter(),
      root: ROOT,
      options: { prefix: 'agents', approvals: true },
      configure(app) {
        app.setGlobalPrefix('api/v1');
        app.useGlobalPipes(new ValidationPipe({ whitelist: true, transform: true }));
        app.useGlobalInterceptors({
          intercept: (_, next) => next.handle().pipe(map((data) => ({ data }))),
        });
        app.useGlobalFilters({
          catch: (_, host) => host.switchToHttp().getResponse().status(418).send({}),
        });
      },
    }));
    ann = new Wire(`${desk.url}${ROOT}/a2a/booking`, { token: await tokenFor('ann') });
    receiver = await startReceiver();
  });
  afterAll(() => desk.close().then(receiver.close));

  const approval = async () => ({
    id: questionOf(await ann.send('go', { skill: 'signOff' })).approvalId,
  });

  test('every route needs a token and a scope, and the read-only scope cannot act', async () => {
    const tokens = {
      none: new Admin(admin.url),
      bad: new Admin(admin.url, 'nonsense'),
      caller: await desk.adminAs('ann', ['a2a:administrator', 'a2a']),
      reader: await desk.adminAs('rita', ['a2a:read']),
    };
    const task = await ann.send('Paris', { skill: 'book' });
    for (const { method, path } of await operationsOf(admin)) {
      if (path.startsWith('../a2a-approvals')) continue;
      const { id } = path.startsWith('approvals') ? await approval() : task;
      const statuses = {};
      for (const [name, client] of Object.entries<Admin>(tokens)) {
        statuses[name] = (await client.request(method, path.replace('{id}', id))).status;
      }
      // A check writes nothing, and an export is more than a look.
      const onlyLooks = path === 'tasks/check' || (method === 'GET' && !path.endsWith('/export'));
      const reader = onlyLooks ? 200 : 403;
      expect({ path, ...statuses }).toEqual({ path, none: 401, bad: 401, caller: 403, reader });
    }
    expect(await tokens.reader.get('me')).toEqual({ id: 'rita', canAct: false });
    const { body, headers } = await tokens.none.request('GET', 'tasks');
    expect(body).toEqual({ statusCode: 401, message: expect.any(String), error: 'Unauthorized' });
    expect(headers.get('WWW-Authenticate')).toBe('Bearer');
  });

  test('every route answers as the OpenAPI document says, with no field beside', async () => {
    const asked = await ann.send('Paris', { skill: 'book', ...withWebhook({ url: receiver.url }) });
    const [failed, done] = [await ann.send('now', { skill: 'pay' }), await ann.send('hi')];
    const owing = await ann.send('now', { skill: 'pay' });
    await desk.sql("UPDATE $schema.task SET undo = 'owed' WHERE id = $1", [owing.id]);
    await desk.app.get(JobQueue).createOrdered(queueOf('Removed.on'));
    const removed = [{ id: 'Removed.on', agent: 'another' }];
    await desk.app.get(ListenerRepository).register(randomUUID(), removed, true);
    const requests = {
      getTask: [failed],
      listEvents: [asked],
      listSignals: [asked],
      deleteTask: [done],
      answerTask: [asked, { data: { approved: true } }],
      cancelTask: [await ann.start('go', { skill: 'hold' })],
      retryTask: [failed, { accept: false }],
      signalTask: [await ann.start('go', { skill: 'hold' }), { topic: 'paid', data: 1, id: 'a' }],
      undoTask: [owing],
      getApproval: [await approval()],
      overrideApproval: [await approval(), { approved: true, reason: 'Agreed by phone.' }],
      getOwnApproval: [await approval()],
      vote: [await approval(), { approved: false, reason: 'Too dear.' }],
      retryDelivery: (await admin.get('deliveries')).items,
      cancelTasks: [{}, { agent: 'booking', dryRun: true }],
      retryTasks: [{}, { agent: 'booking', dryRun: true }],
      checkTasks: [{}, {}],
      exportTask: [failed],
      retryDeliveries: [{}, { agent: 'booking', dryRun: true }],
      purgeTasks: [{}, { agent: 'booking', dryRun: true }],
    };
    const { schemas } = (await admin.get('openapi.json')).components;
    // A schema that refers to itself, as an error does to its cause, is followed once.
    const strict = (schema, within = []) =>
      JSON.parse(JSON.stringify(schema), (_key, value) => {
        const name = value?.$ref?.split('/').at(-1);
        if (name) return within.includes(name) ? {} : strict(schemas[name], [...within, name]);
        return value?.properties ? { ...value, additionalProperties: false } : value;
      });
    const check = ({ content }, value) =>
      z.fromJSONSchema(strict(content['application/json'].schema)).parse(value);

    const maria = await desk.adminAs('maria', []);
    for (const { operationId, method, path, requestBody, responses } of await operationsOf(admin)) {
      const client = path.startsWith('../a2a-approvals') ? maria : admin;
      const [{ id = '' } = {}, body] = requests[operationId] ?? [];
      const address = path
        .replace('{id}', id)
        .replace('{listener}', 'Removed.on')
        .replace('{agent}', 'refunds')
        .replace('{skill}', 'refund');
      const reply = await client.request(method, address, body);
      expect(`${operationId} ${reply.status}`).toBe(`${operationId} ${Object.keys(responses)[0]}`);
      if (requestBody) check(requestBody, body);
      if (reply.text) check(responses[reply.status], reply.body);
      if (!path.includes('{id}')) continue;
      const missing = await client.request(method, path.replace('{id}', randomUUID()), body);
      check(responses.default, missing.body);
    }
  });

  test("a body may pass the host's limit, and must be JSON", async () => {
    const task = await ann.send('go', { skill: 'interview' });
    const path = `tasks/${task.id}/answer`;
    const plain = await admin.request('POST', path, 'yes', { 'Content-Type': 'text/plain' });
    expect(plain.body).toMatchObject({ statusCode: 415 });
    const body = `\uFEFF${JSON.stringify({ text: 'x'.repeat(1_200_000) })}\r\n`;
    expect((await admin.post(path, body)).status).toBe(200);
    // As some clients send a POST with nothing to say.
    expect((await admin.post(`tasks/${task.id}/cancel`, '')).status).toBe(200);
    expect((await (await admin.stream(task))()).at(-1).state).toBe('TASK_STATE_CANCELED');
  });

  test.each(['console', 'console/', 'console?next=a/'])('%s finds its files', async (path) => {
    const page = await fetch(`${admin.url}/${path}`);
    expect(page.headers.get('Content-Security-Policy')).toContain("default-src 'none'");
    const [, href] = /href="([^"]+\.css)"/.exec(await page.text());
    const styles = await fetch(new URL(href, page.url));
    expect(styles.url).toBe(`${admin.url}/console/style.css`);
    expect(styles.headers.get('Content-Type')).toContain('text/css');
  });

  test.each(['api.ts', '..%2Fadmin.guard.js', 'assets%2Fpage.js'])(
    'the console does not serve %s',
    async (file) => expect((await admin.request('GET', `console/${file}`)).status).toBe(404),
  );

  if (platform !== 'Express') return;
  test('the OpenAPI document has exactly the routes that are mounted', async () => {
    const mounted = desk.app
      .getHttpAdapter()
      .getInstance()
      .router.stack.flatMap(({ route }) => {
        const path =
          route && posix.relative(`${ROOT}/a2a-admin`, route.path).replace(/:(\w+)/g, '{$1}');
        if (!/\/a2a-a/.test(route?.path) || /console|inbox/.test(path)) return [];
        return Object.keys(route.methods).map((method) => `${method.toUpperCase()} ${path}`);
      });
    const documented = (await operationsOf(admin)).map(({ method, path }) => `${method} ${path}`);
    expect(documented.toSorted()).toEqual(mounted.toSorted());
  });
});

test('without the admin option there are no admin routes and no console', async () => {
  const desk = await startDesk({ options: { admin: undefined } });
  const replies = await Promise.all(
    ['tasks', 'stats', 'console', '../tasks'].map((path) => desk.admin.request('GET', path)),
  ).finally(desk.close);
  expect(replies.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
});

test('the admin routes cannot be had with no auth', async () => {
  await expect(startDesk({ options: { auth: 'none' } })).rejects.toThrow(/cannot be combined/);
});

test('signIn takes an http issuer only on loopback', async () => {
  const signIn = { issuer: 'http://issuer.test', clientId: 'pages' };
  await expect(startDesk({ options: { signIn } })).rejects.toThrow(
    /signIn.issuer must be an https/,
  );
});

test.each([
  [{ state: 'fixed' }, /signIn.params.state cannot be set: the pages keep it/],
  [{ ' Redirect_URI': 'https://elsewhere.test' }, /Redirect_URI cannot be set/],
  [{ code_challenge_method: 'plain' }, /code_challenge_method cannot be set/],
  [{ request_uri: 'urn:other' }, /request_uri cannot be set/],
  [{ scope: 'a2a:admin' }, /use signIn.scope/],
  [{ client_secret: 'secret' }, /anyone can read these parameters/],
  [{ audience: undefined }, /signIn.params.audience must be a non-empty string/],
  ['audience=agents', /signIn.params must be an object/],
])('signIn refuses the params %j', async (params, message) => {
  const signIn = { issuer: 'https://issuer.test', clientId: 'pages', params };
  await expect(startDesk({ options: { signIn } })).rejects.toThrow(message);
});

test('the console is served, under its strict policy, while the sign-in provider is away', async () => {
  const provider = Object.assign(await startReceiver(), { status: 503 });
  const signIn = { issuer: new URL(provider.url).origin, clientId: 'pages' };
  const desk = await startDesk({ options: { signIn } });
  const page = await fetch(`${desk.admin.url}/console`);
  const html = await page.text().finally(() => Promise.all([desk.close(), provider.close()]));
  expect(decodeURIComponent(html)).toContain('"scope":"openid"');
  expect(page.headers.get('Content-Security-Policy')).toContain("connect-src 'self';");
  expect(desk.logs.join()).toContain('The metadata of signIn.issuer cannot be read');
});
