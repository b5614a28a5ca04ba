import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../../agents/agent-registry.js';
import type { RunHost } from '../../engine/run-host.js';
import { WriteBuffer } from '../../engine/write-buffer.js';
import { Clock } from '../../lib/clock.js';
import { A2AConfig } from '../../lib/config.js';
import { RemoteRegistry } from '../../remotes/remote-registry.js';
import { ApprovalHost } from './approval-host.js';
import { MEMORY_BUDGET } from './memory.js';
import { RunContext } from './run-context.js';

/** What this replica's runs share. */
@Injectable()
export class ReplicaHost implements RunHost {
  readonly buffer = new WriteBuffer(MEMORY_BUDGET / 4);
  readonly limits: RunHost['limits'];
  readonly maxAttempts: number;
  readonly replayGraceMs: number;
  readonly errors: RunHost['errors'];
  onLateWake: RunHost['onLateWake'];
  readonly allowHosts: readonly string[];

  constructor(
    readonly agents: AgentRegistry,
    readonly clock: Clock,
    readonly remotes: RemoteRegistry,
    readonly approvals: ApprovalHost,
    readonly context: RunContext,
    config: A2AConfig,
  ) {
    this.limits = config.limits;
    this.allowHosts = config.push.allowHosts;
    this.maxAttempts = config.runs.maxAttempts;
    this.replayGraceMs = config.runs.replayGraceMs;
    this.errors = config.options.errors;
  }
}
