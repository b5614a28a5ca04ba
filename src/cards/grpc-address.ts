import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../lib/config.js';

const ANY_ADDRESS = /^(0\.0\.0\.0|\[::0?\])$/;

/** Where cards say that the gRPC binding is. */
@Injectable()
export class GrpcAddress {
  /** Set by the server once it listens, since the option may ask for any free port. */
  port: number | undefined;

  constructor(private readonly config: A2AConfig) {}

  /**
   * The gRPC URL for a card whose HTTP root is given. By default it is `host:port`, the only form
   * that gRPC libraries dial unchanged.
   */
  urlBeside(httpRoot: string): string | undefined {
    const { grpc } = this.config.options;
    if (!grpc || grpc.publicUrl) return grpc?.publicUrl?.trim();
    const [, host = '', port] = /^(.*):(\d+)$/.exec(grpc.address.trim()) ?? [];
    return `${ANY_ADDRESS.test(host) ? new URL(httpRoot).hostname : host}:${this.port ?? port}`;
  }
}
