import { setTimeout as sleep } from 'node:timers/promises';
// Loaded before the replica is ready: loading one in a run can stall the process past its short lease.
import 'drizzle-orm/node-postgres';
import 'kysely';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { built } from '../build.js';
import { ledgerOf, openPrisma } from '../orms.js';
import { gate, note, settings } from './settings.js';

const description = 'For tests.';
const LEDGER = `${settings.options.schema}.ledger`;

let prisma;

/** Prisma has a pool of its own, which goes the same way to Postgres as the module's. */
async function optionsOf(orm) {
  if (orm !== 'Prisma') return {};
  const { database, schema } = settings.options;
  return { via: (await (prisma ??= openPrisma(built('ledger'), database.url, schema))).via };
}

function noted(run, name, work?, options?) {
  const perform = async () => {
    note(run, name);
    return (await work?.()) ?? settings.name;
  };
  return run.step(name, perform, options);
}

/** Text that takes up its whole size on the heap, as what a skill has read from a socket does. */
function large(megabytes) {
  return JSON.parse(`"${'x'.repeat(megabytes * 1_000_000)}"`);
}

@A2AAgent({ id: 'work', name: 'Work', description })
class DurableAgent {
  @Skill({ description, default: true })
  measures(@Run() run) {
    return { length: run.text.length };
  }

  @Skill({ description })
  async waits(@Run() run) {
    await noted(run, 'before');
    await run.sleep('due', run.data.ms);
    await noted(run, 'woke');
    const signals = [];
    for (let n = 0; n < run.data.signals; n++) {
      signals.push(await run.waitForSignal(`signal ${n}`, { topic: 'paid' }));
    }
    return { signals };
  }

  /** It `stops` at the gate inside its transaction, or `lingers` there after it. */
  @Skill({ description })
  async books(@Run() run) {
    const { account = run.taskId, stops, orm = 'TypeORM' } = run.data;
    const book = async (tx, context) => {
      const ledger = await ledgerOf(orm, settings.options.schema, tx, context);
      await ledger.sql(`SELECT FROM pg_advisory_xact_lock(hashtext('${LEDGER} ${account}'))`);
      await ledger.book(run.taskId, settings.name);
      note(run, 'book');
      if (stops) await gate(run);
      return settings.name;
    };
    const by = await run.transaction('book', book, await optionsOf(orm));
    if (run.data.lingers) await gate(run);
    return { by };
  }

  @Skill({ description })
  async undoes(@Run() run) {
    await run.transaction(
      'book',
      (manager) => manager.query(`INSERT INTO ${LEDGER} VALUES ($1, 'book')`, [run.taskId]),
      {
        undo: (manager) =>
          manager.query(`INSERT INTO ${LEDGER} VALUES ($1, 'unbook')`, [run.taskId]),
      },
    );
    const undo = ({ result }) => note(run, `release:${result}`);
    await noted(run, 'reserve', undefined, {
      undo: async (context) => (undo(context), await gate(run)),
    });
    await noted(run, 'notify', undefined, { undo: () => note(run, 'retract') });
    await run.waitForSignal('never');
  }

  @Skill({ description })
  async parent(@Run() run) {
    const { text } = await run.delegate('child', DurableAgent, 'go', { skill: 'gated' });
    if (run.data?.lingers) await gate(run);
    return { text };
  }

  @Skill({ description })
  async asksLater(@Run() run) {
    await run.sleep('a moment', 50);
    return run.suspend('sure', { prompt: 'Sure?' });
  }

  @Skill({ description })
  gated(@Run() run) {
    return noted(run, 'gated', () => gate(run));
  }

  @Skill({ description, concurrency: { limit: 2 } })
  limited(@Run() run) {
    return this.gated(run);
  }

  /** It is still at work, and so a suspect, whenever the other takes the process down. */
  @Skill({ description })
  healthy(@Run() run) {
    return noted(run, 'healthy', () => (run.attempt < 3 ? gate(run) : undefined));
  }

  @Skill({ description })
  async lethal(@Run() run) {
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), 100);
    await gate(run);
  }

  @Skill({ description })
  async produces(@Run() run) {
    const make = async () => {
      if (run.data.waits) await sleep(200);
      return large(run.data.megabytes);
    };
    if (!run.data.inStep) return make();
    const text = await run.step('make', make);
    await run.step('linger', () => sleep(100));
    return { length: text.length };
  }

  /** Nothing awaits the function that awaits the step. */
  @Skill({ description })
  forgets(@Run() run) {
    ['a'].forEach(async (name) => {
      await run.step(name, () => Promise.reject(new Error('No such account.')));
    });
    return 'booked';
  }

  @Skill({ description })
  async says(@Run() run) {
    return { said: await noted(run, 'say', () => run.text) };
  }
}

export const providers = [DurableAgent];
