/**
 * Import this once, and `A2AClient`, `RemoteAgent` and `forRemote` can call agents over gRPC.
 * It needs `@grpc/grpc-js`. A bundled app also imports it to serve gRPC.
 *
 * @example
 * import 'nest-a2a/grpc';
 *
 * @packageDocumentation
 */
import { installGrpc } from '../client/transport/grpc-link.js';
import { call } from './client/call.js';
import { provideServerCode } from './server-loader.js';

export type { GrpcClientOptions } from '../client/options.js';

installGrpc(call);
provideServerCode(() => import('./server/listen.js'));
