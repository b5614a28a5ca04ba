// A program, since Jest before Node 24 cannot load the CommonJS throttler beside an ESM Nest.
import { Module, UseGuards } from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import { Throttle, ThrottlerGuard, ThrottlerModule } from '@nestjs/throttler';
import { A2AModule } from 'nest-a2a';
import { EchoAgent, PLATFORMS } from '../../hosts/support/host.js';

const options = JSON.parse(process.env.OPTIONS);
const ttl = 600_000;

const byAddress = () => ({
  imports: [
    ThrottlerModule.forRoot([{ ttl, limit: 1 }]),
    A2AModule.forRoot({
      ...options,
      routeDecorators: { protocol: [Throttle({ default: { limit: 2 } })] },
    }),
  ],
  providers: [EchoAgent, { provide: APP_GUARD, useClass: ThrottlerGuard }],
});

const byCaller = () => ({
  imports: [
    ThrottlerModule.forRoot([{ ttl, limit: 1, getTracker: (request) => request.a2aCaller.id }]),
    A2AModule.forRoot({ ...options, routeDecorators: { protocol: [UseGuards(ThrottlerGuard)] } }),
  ],
  providers: [EchoAgent],
});

const urls = {};
for (const [platform, adapter] of PLATFORMS) {
  for (const metadata of [byAddress, byCaller]) {
    @Module(metadata())
    class AppModule {}
    const app = await NestFactory.create(AppModule, adapter(), { logger: ['error'] });
    await app.listen(0, '127.0.0.1');
    urls[`${platform} ${metadata.name}`] = await app.getUrl();
  }
}
console.log(JSON.stringify(urls));
