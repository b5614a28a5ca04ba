import type { SkillRun } from '../api/skill-run.js';
import { hooksOf } from '../engine/run-hooks.js';
import { patchName } from '../log/stored-calls.js';
import type { Message } from '../protocol/model.js';
import { inScope, loopSuffix } from './names.js';

/**
 * One loop's reads of its task's messages, named `messages:1`, `messages:2` and so on. The names are
 * part of the stored format.
 */
export class Inbox {
  private readonly label: string;
  private reads = 0;
  private hasBegun = false;

  constructor(
    private readonly run: SkillRun,
    loopName: string | undefined,
  ) {
    this.label = inScope(run, `messages${loopSuffix(run, 'messages', loopName)}`);
  }

  /** The unread messages. In a skill that takes none it makes no call, and stores nothing. */
  async take(): Promise<Message[]> {
    const { run } = this;
    const hooks = hooksOf(run);
    const name = `${this.label}:${++this.reads}`;
    const isWanted = (call: string): boolean => hooks.takesMessages || hooks.hasCall(call);
    // A deploy may turn `messages` on for a task that is already past this point. Its log has no
    // read here, and a new read among the stored calls would block it. So the first read is behind
    // a patch.
    if (!this.hasBegun && isWanted(patchName(name))) this.hasBegun = await run.patched(name);
    if (!this.hasBegun || !isWanted(name)) return [];
    return hooks.takeMessages(name);
  }
}
