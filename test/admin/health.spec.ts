import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Controller, Get } from '@nestjs/common';
import { HealthCheck, HealthCheckService, TerminusModule } from '@nestjs/terminus';
import { A2AHealthIndicator } from 'nest-a2a';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { startDesk } from './support/admin.js';

@Controller('health')
class HealthController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly a2a: A2AHealthIndicator,
  ) {}

  @Get() @HealthCheck() check() {
    return this.health.check([() => this.a2a.isHealthy()]);
  }
}

/** A way to Postgres that can be `up`, `down` or `silent`. */
async function startLink() {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets = new Set<Socket>();
  let mode = 'up';
  const server = createServer((near) => {
    if (mode === 'down') return near.destroy();
    const far = connect(target);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', (bytes) => mode === 'up' && to.write(bytes));
      from.on('error', () => {}).on('close', () => to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.host = `127.0.0.1:${(server.address() as any).port}`;
  const set = (next) => {
    mode = next;
    if (mode !== 'silent') for (const socket of sockets) socket.destroy();
  };
  return { url: url.href, set, close: () => (set('down'), once(server.close(), 'close')) };
}

describeOnPostgres('a health check with terminus', () => {
  let link, desk;
  const check = async () => {
    const response = await fetch(`${desk.url}/health`);
    return { code: response.status, ...(await response.json()).details.a2a };
  };
  const untilUp = () => until(async () => (await check()).code === 200);

  beforeAll(async () => {
    link = await startLink();
    desk = await startDesk({
      imports: [TerminusModule],
      controllers: [HealthController],
      options: { database: { url: link.url }, runs: { shutdownGraceMs: 20_000 } },
    });
  });
  afterAll(() => link.close());

  test('is down while Postgres is away, when the admin routes give 503', async () => {
    link.set('down');
    const down = { code: 503, status: 'down', message: 'The database is unavailable.' };
    expect(await check()).toEqual(down);
    for (const path of ['tasks', 'stats', 'deliveries', 'audit']) {
      const { body, headers } = await desk.admin.request('GET', path);
      expect(body).toMatchObject({ statusCode: 503, error: 'Service Unavailable' });
      expect(headers.get('Retry-After')).toBe('1');
    }
    expect((await desk.admin.post('tasks/purge', { agent: 'booking' })).status).toBe(503);
    link.set('up');
    await untilUp();
  });

  test('does not hang when Postgres falls silent', async () => {
    link.set('silent');
    expect(await check()).toMatchObject({ code: 503, status: 'down' });
    link.set('up');
    await untilUp();
  });

  test('is up with its runs, and down from the moment that it drains', async () => {
    const task = await desk.ann.start('go', { skill: 'hold' });
    expect(await check()).toEqual({ code: 200, status: 'up', runs: 1 });
    const closed = desk.close();
    await until(async () => (await check()).message === 'The replica is starting or stopping.');
    // The cancel ends the drain, and so may not be answered.
    await Promise.allSettled([desk.admin.post(`tasks/${task.id}/cancel`), closed]);
  });
});
