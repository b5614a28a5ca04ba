import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, Input, Run, Skill, SuspensionExpiredError, TaskFailedError } from 'nest-a2a';
import { gate, note, settings } from './settings.js';

const description = 'For tests.';

function noted(run, name, work?) {
  return run.step(name, async ({ idempotencyKey }) => {
    note(run, name, { idempotencyKey });
    await work?.();
    return settings.name;
  });
}

function noteAbort(run) {
  run.signal.addEventListener('abort', () => note(run, `abort:${run.signal.reason.code}`));
}

/** Three steps, of which the second waits at the gate and takes no notice of the signal. */
async function threeSteps(run) {
  noteAbort(run);
  const by = [
    await noted(run, 'one'),
    await noted(run, 'two', () => gate(run)),
    await noted(run, 'three'),
  ];
  return { by, attempt: run.attempt };
}

class CommonSkills {
  @Skill({ description, default: true })
  echo(@Input() text: string, @Run() run) {
    note(run, 'echo');
    return text;
  }

  @Skill({ description })
  steps(@Run() run) {
    return threeSteps(run);
  }

  @Skill({ description, onCrash: 'fail' })
  fragile(@Run() run) {
    return threeSteps(run);
  }

  @Skill({ description, timeoutMs: 300 })
  slow(@Run() run) {
    return threeSteps(run);
  }

  /** It waits between its steps, where no write shows whether it still has its lease. */
  @Skill({ description })
  async idles(@Run() run) {
    noteAbort(run);
    await noted(run, 'one');
    note(run, 'idling');
    await gate(run);
    return noted(run, 'two');
  }

  @Skill({ description })
  async careless(@Run() run) {
    const [first, second] = ['a', 'b'].map((name) => noted(run, name, () => gate(run, run.signal)));
    run.signal.addEventListener('abort', () => {
      void run.progress('Stopping.');
      setTimeout(() => note(run, 'alive'), 100);
    });
    return [await first, await second];
  }

  @Skill({ description })
  async *tell(@Run() run) {
    yield* ['one ', 'two '];
    await gate(run, run.signal);
    yield* ['three ', 'four'];
  }

  @Skill({ description })
  async *count(@Run() run) {
    for (let n = 0; n < run.data.chunks; n++) {
      yield `${n} `;
      await sleep(1);
    }
    await gate(run);
  }

  @Skill({ description })
  async ponders(@Run() run) {
    await gate(run);
    return run.suspend('confirm', { prompt: 'Sure?' });
  }

  @Skill({ description })
  async ask(@Run() run) {
    await noted(run, 'quote');
    const answer = await run.suspend('confirm', { prompt: 'Pay?' });
    await noted(run, 'pay');
    return { answer };
  }

  @Skill({ description })
  async twice(@Run() run) {
    return [await run.suspend('a', { prompt: 'A?' }), await run.suspend('b', { prompt: 'B?' })];
  }

  @Skill({ description })
  flaky(@Run() run) {
    const { failures, retries, final } = run.data;
    let tries = 0;
    const work = ({ idempotencyKey }) => {
      note(run, 'try', { idempotencyKey });
      if (++tries <= failures) throw new (final ? TaskFailedError : Error)(`Try ${tries} failed.`);
      return { tries };
    };
    return run.step('call', work, { retries, backoffMs: 100 });
  }

  @Skill({ description })
  async expires(@Run() run) {
    const { expiresInMs, catches } = run.data;
    try {
      return await run.suspend('hurry', { prompt: 'Quick?', expiresInMs });
    } catch (error) {
      if (catches && error instanceof SuspensionExpiredError) return 'Nobody answered.';
      throw error;
    }
  }
}

@A2AAgent({ id: 'work', name: 'Work', description })
class OldAgent extends CommonSkills {
  @Skill({ description })
  legacy(@Run() run) {
    return run.suspend('confirm', { prompt: 'Sure?' });
  }

  @Skill({ description })
  changing(@Run() run) {
    return run.suspend('refund', { prompt: 'Refund?' });
  }

  @Skill({ description })
  async growing(@Run() run) {
    await noted(run, 'quote');
    return run.suspend('confirm', { prompt: 'Sure?' });
  }
}

/** The same agent after a deploy. */
@A2AAgent({ id: 'work', name: 'Work', description })
class NewAgent extends CommonSkills {
  @Skill({ description })
  async changing(@Run() run) {
    await run.suspend('charge', { prompt: 'Charge?' });
    return noted(run, 'charged');
  }

  @Skill({ description })
  async growing(@Run() run) {
    if (await run.patched('screen')) await noted(run, 'screen');
    await noted(run, 'quote');
    await run.suspend('confirm', { prompt: 'Really sure?', compare: 'payload' });
    await noted(run, 'check');
    return run.suspend('further', { prompt: 'And this?' });
  }
}

export const providers = [settings.deployed ? NewAgent : OldAgent];
