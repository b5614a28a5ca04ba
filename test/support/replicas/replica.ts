import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { A2AModule } from 'nest-a2a';
import pg from 'pg';
import { isHostile, spoilTypeParsers } from './hostile.js';
import { settings } from './settings.js';

// The app's transactions use the app's parsers, and TypeORM cannot start if it cannot read `text`.
if (isHostile) spoilTypeParsers([pg.types.builtins.TEXT]);

const { options, http = true, port = 0, agents } = settings;
// With an admin API, a token is its holder's id, after their tenant and a slash if they have one.
function verify(token) {
  const [id, tenant] = token.split('/').reverse();
  return { id, scopes: id === 'operator' ? ['admin'] : [], ...(tenant && { claims: { tenant } }) };
}
if (options.admin) options.auth = { verify };
const { providers, imports = [], aroundRun, middleware } = await import(agents);
if (aroundRun) options.aroundRun = aroundRun;

@Module({ imports: [A2AModule.forRoot(options), ...imports], providers })
class AppModule {}

// The test's end of this pipe closes however the test ends.
process.stdin.on('end', () => process.exit(1)).resume();

const logger: ('warn' | 'error')[] = ['warn', 'error'];
if (http) {
  const app = await NestFactory.create(AppModule, { logger });
  if (middleware) app.use(middleware);
  await app.enableShutdownHooks().listen(port, '127.0.0.1');
  console.log(`ready ${await app.getUrl()}`);
} else {
  (await NestFactory.createApplicationContext(AppModule, { logger })).enableShutdownHooks();
  console.log('ready with-no-server');
}
