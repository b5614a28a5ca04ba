import { Module } from '@nestjs/common';
import { RemoteRegistry } from './remote-registry.js';

/** Knows the remote agents that the app has declared with `forRemote`. */
@Module({
  providers: [RemoteRegistry],
  exports: [RemoteRegistry],
})
export class A2ARemotesModule {}
