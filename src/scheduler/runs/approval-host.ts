import type { Server } from 'node:http';
import { Server as TlsServer } from 'node:tls';
import { Injectable, Logger, RequestMethod } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { Caller } from '../../api/caller.js';
import { personOf, type Person } from '../../lib/approval-policy.js';
import { A2AConfig } from '../../lib/config.js';
import { RoutePaths } from '../../lib/route-paths.js';

const PAGE = '/a2a-approvals/inbox';

/** What a run needs of the app to open an approval. */
@Injectable()
export class ApprovalHost {
  readonly isEnabled: boolean;
  private hasWarned = false;

  constructor(
    private readonly config: A2AConfig,
    private readonly paths: RoutePaths,
    private readonly http: HttpAdapterHost,
  ) {
    this.isEnabled = Boolean(config.options.approvals);
  }

  personOf(caller: Caller): Person {
    return personOf(caller, this.config);
  }

  urlOf(id: string): string {
    const root = this.config.publicUrl ?? this.ownOrigin();
    return `${root}${this.paths.before(PAGE, RequestMethod.GET)}${PAGE}#/${id}`;
  }

  /**
   * The address that this server listens on. A request's `Host` is never used, since the requester
   * chooses that, and could send approvers anywhere.
   */
  private ownOrigin(): string {
    const server = this.http.httpAdapter?.getHttpServer() as Server | undefined;
    const address = server?.address();
    if (!address || typeof address === 'string') return 'http://localhost';
    if (!this.hasWarned) {
      new Logger('A2AApprovals').warn('Links to approvals lead to this machine. Set "publicUrl".');
    }
    this.hasWarned = true;
    const host = address.address === '127.0.0.1' ? address.address : 'localhost';
    return `${server instanceof TlsServer ? 'https' : 'http'}://${host}:${address.port}`;
  }
}
