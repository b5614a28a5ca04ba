import type { AgentRegistry } from '../agents/agent-registry.js';
import type { RunInfo } from '../api/around-run.js';
import type { Caller } from '../api/caller.js';
import type { Limits } from '../api/options.js';
import type { RemoteAgent } from '../client/remote/remote-agent.js';
import type { Person } from '../lib/approval-policy.js';
import type { Clock } from '../lib/clock.js';
import type { ErrorClasses } from '../lib/stored-error.js';
import type { Judgement, LateEntry } from '../log/entries.js';
import type { SkillRef } from '../store/task/task-row.js';
import type { HeapShare, WriteBuffer } from './write-buffer.js';

/** A run's place among those that its replica works on at once. */
export interface Slot {
  /**
   * The run's share of the heap. Without it, a large result waits only for room in the write
   * buffer.
   */
  memory?: HeapShare;
  release(): void;
  /** Resolves once the run has a place again. */
  acquire(): Promise<void>;
}

/** What all the runs of a replica share. */
export interface RunHost {
  clock: Pick<Clock, 'now'>;
  limits: Pick<Required<Limits>, 'bodyBytes' | 'outputBytes' | 'delegationDepth' | 'children'>;
  maxAttempts: number;
  replayGraceMs: number;
  /** The errors that keep their classes when they are stored. */
  errors: ErrorClasses | undefined;
  /**
   * Set under `AgentTester`, to hear of each late wake. It also makes the run unload at every wait.
   */
  onLateWake?: (task: SkillRef, entry: LateEntry) => void;
  /**
   * Set for a check that validates a vote's data. It is called for each open approval that has a
   * schema.
   */
  onApproval?: (id: string, judge: (data: unknown) => Promise<Judgement>) => void;
  /** The private hosts that a URL from a caller may lead to. */
  allowHosts: readonly string[];
  buffer: WriteBuffer;
  agents: Pick<AgentRegistry, 'named'>;
  context: {
    /** Calls `work` in the task's own async context. It rejects if the app's `aroundRun` throws. */
    enter<T>(run: RunInfo, work: () => Promise<T>): Promise<T>;
  };
  approvals: {
    /** Whether the app has any way to vote. */
    isEnabled: boolean;
    personOf(caller: Caller): Person;
    urlOf(id: string): string;
  };
  remotes: {
    /** The agent under the module's trust policy. */
    trusted(remote: RemoteAgent): RemoteAgent;
    nameOf(remote: RemoteAgent): string | undefined;
    /**
     * Records which agent a task delegates to, for the jobs that follow and cancel remote tasks.
     */
    remember(taskId: string, delegation: string, remote: RemoteAgent): void;
  };
}
