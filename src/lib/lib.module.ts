import { Module } from '@nestjs/common';
import { Clock } from './clock.js';
import { OutboundHttp } from './outbound-http.js';
import { RoutePaths } from './route-paths.js';

/** The small services that any folder may use. */
@Module({
  providers: [Clock, OutboundHttp, RoutePaths],
  exports: [Clock, OutboundHttp, RoutePaths],
})
export class A2ALibModule {}
