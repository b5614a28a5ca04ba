import type { Server } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { Injectable, Logger } from '@nestjs/common';
import { ApplicationConfig, HttpAdapterHost } from '@nestjs/core';
import { A2AHealthIndicator } from '../admin/health.indicator.js';
import { Authenticator } from '../auth/authenticator.js';
import { GrpcAddress } from '../cards/grpc-address.js';
import { A2AConfig } from '../lib/config.js';
import { Admission } from '../tasks/admission/admission.js';
import { Operations, type WireRequest } from '../tasks/admission/operations.js';
import { loadServerCode } from './server-loader.js';
import type { Listener } from './server/listen.js';

/** Serves the gRPC binding if the `grpc` option is set. Only then is `@grpc/grpc-js` loaded. */
@Injectable()
export class GrpcServer {
  private readonly logger = new Logger('A2AGrpc');
  private listener: Listener | undefined;

  constructor(
    private readonly authenticator: Authenticator,
    private readonly admission: Admission,
    private readonly operations: Operations,
    private readonly health: A2AHealthIndicator,
    private readonly address: GrpcAddress,
    private readonly adapterHost: HttpAdapterHost,
    private readonly host: ApplicationConfig,
    private readonly config: A2AConfig,
  ) {}

  /**
   * Loads the server's code. Throws if `@grpc/grpc-js` is missing, or if the app has a global guard
   * and has not set `skipGlobalGuards`.
   */
  async load(): Promise<void> {
    const { grpc } = this.config.options;
    if (!grpc) return;
    const guards = [...this.host.getGlobalGuards(), ...this.host.getGlobalRequestGuards()];
    if (guards.length > 0 && !grpc.skipGlobalGuards) {
      throw new Error(
        'A2AModule: "grpc" would let callers past the app\'s global guards, since a guard needs an HTTP request and a gRPC call has none. If "auth" makes every check that callers must pass, set grpc.skipGlobalGuards.',
      );
    }
    await loadServerCode();
  }

  async start(): Promise<void> {
    const { options, limits } = this.config;
    if (!options.grpc) return;
    const { A2AService, listen } = await loadServerCode();
    const service = new A2AService(
      this.authenticator,
      this.admission,
      this.operations,
      limits.jsonDepth,
      (authority) => this.httpOriginAt(authority),
    );
    const isHealthy = async (): Promise<boolean> =>
      (await this.health.isHealthy()).a2a.status === 'up';
    this.listener = await listen(options.grpc, limits.bodyBytes, service, isHealthy);
    this.address.port = this.listener.port;
    this.logger.log(`Serving gRPC on port ${this.listener.port}.`);
  }

  /**
   * Closes the port. Call it after the event feed has ended the streams, so that their callers are
   * told why.
   */
  async stop(): Promise<void> {
    const { listener } = this;
    this.listener = undefined;
    await listener?.close();
  }

  /**
   * The origin that an extended card names when there is no `publicUrl`: the app's HTTP port, on
   * the host that was dialed.
   */
  private httpOriginAt(authority: string): WireRequest['origin'] {
    const server = this.adapterHost.httpAdapter?.getHttpServer() as Server | undefined;
    const { port } = Object(server?.address()) as { port?: number };
    return {
      protocol: server instanceof TlsServer ? 'https' : 'http',
      host: authority.replace(/(:\d+)?$/, port ? `:${port}` : ''),
    };
  }
}
