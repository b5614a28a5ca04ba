import { Module } from '@nestjs/common';
import { Clock } from './clock.js';
import { OutboundHttp } from './outbound-http.js';
import { RoutePaths } from './route-paths.js';
import { SecretBox } from './secret-box.js';

/** The small services that any folder may use. */
@Module({
  providers: [Clock, OutboundHttp, RoutePaths, SecretBox],
  exports: [Clock, OutboundHttp, RoutePaths, SecretBox],
})
export class A2ALibModule {}
