import type { Program } from './programs.js';

/** How a program tells the test what it sees and does. */
export interface Probe {
  saw(node: Program, what: unknown): void;
  /** A step's own work. It takes time, may fail, and gives a value that no other try gives. */
  work(node: Program, signal: AbortSignal): Promise<unknown>;
  /** Notes which messages have been sent, and gives a check that a look which began now missed none. */
  unread?(node: Program): () => void;
  /** Work that is not `run`'s. */
  lookUp(): Promise<void>;
  undo(node: Program, result: unknown): Promise<void>;
}

/** A Standard Schema that refuses a third of all signals and answers, which end in a number. */
export const isRefused = (value) => Number(/\d+$/.exec(value)?.[0]) % 3 === 0;
const picky = {
  '~standard': {
    version: 1,
    vendor: 'test',
    validate: async (value) => (isRefused(value) ? { issues: [{ message: 'no' }] } : { value }),
  },
};

/** Runs a program as a skill. */
export async function interpret(node: Program, run, probe: Probe): Promise<unknown> {
  try {
    const value = await evaluate(node, run, probe);
    probe.saw(node, value);
    return value;
  } catch (error: any) {
    if (error.name !== 'RunAbortedError') probe.saw(node, { threw: error.message });
    throw error;
  }
}

async function evaluate(node: Program, run, probe: Probe): Promise<unknown> {
  const { name: fullName, key: name = fullName, parts = [], expiresInMs } = node;
  const go = (part: Program) => interpret(part, run, probe);
  const schema = node.isPicky ? picky : undefined;
  const options = (undo) => ({
    retries: node.retries,
    backoffMs: node.backoffMs,
    timeoutMs: node.timeoutMs,
    undo: node.hasUndo ? undo : undefined,
  });
  const stepOptions = options(({ result }) => probe.undo(node, result));
  const maybeIgnored = (call) => (node.isIgnored ? undefined : call);
  switch (node.is) {
    case 'step':
      return maybeIgnored(run.step(name, ({ signal }) => probe.work(node, signal), stepOptions));
    case 'nest': {
      const both = async ({ signal }) => [await go(parts[0]), await probe.work(node, signal)];
      return run.step(name, both, stepOptions);
    }
    case 'transaction':
      return maybeIgnored(
        run.transaction(
          name,
          (rows, { signal }) => (rows.push(fullName), probe.work(node, signal)),
          options((rows, { result }) => (rows.push(`undo ${fullName}`), probe.undo(node, result))),
        ),
      );
    case 'loop':
      return run.loop(name, [], async (values) => {
        const next = [...values, await go(parts[values.length])];
        return next.length < parts.length ? { next } : { done: next };
      });
    case 'timed': {
      const late = () => run.sleep(`${name} limit`, node.ms);
      const { key, value } = await run.race(name, { [parts[0].name]: () => go(parts[0]), late });
      if (key === 'late') throw new Error(`${fullName} failed to end in time.`);
      return value;
    }
    case 'detached':
      return void go(parts[0]).catch(() => {});
    case 'either':
      return go(parts[node.isFirst ? 0 : 1]);
    case 'lookUp':
      return probe.lookUp().then(() => go(parts[0]));
    case 'sleep':
      return run.sleep(name, node.ms);
    case 'signal':
      return run.waitForSignal(name, { topic: node.topic, expiresInMs, schema, shared: true });
    case 'message':
      return (await run.nextMessage(name, { expiresInMs })).messageId;
    case 'take': {
      const check = probe.unread?.(node);
      const taken = (await run.takeMessages(name)).map(({ messageId }) => messageId);
      check?.();
      return taken;
    }
    case 'question':
      return run.suspend(name, { prompt: node.prompt, payload: node.payload, expiresInMs, schema });
    case 'progress':
      return run.progress(name);
    case 'patched':
      return run.patched(node.patch);
    case 'child': {
      const { finishReason, text } = await run.delegate(name, node.agent, node.effect);
      if (finishReason === 'failed') throw new Error(`${fullName} failed as a child.`);
      return finishReason === 'stop' ? text : `a child that was ${finishReason}`;
    }
    case 'throw':
      throw new Error('The skill gave up.');
    case 'catch':
      return go(parts[0]).catch((error) => `caught ${error.message}`);
    case 'all':
      return Promise.all(parts.map(go));
    case 'plainRace':
      return Promise.race(parts.map(go));
    case 'any':
      return Promise.any(parts.map(go));
    case 'race':
      return run.race(name, Object.fromEntries(parts.map((part) => [part.name, () => go(part)])));
    default: {
      // A sequence is a pool with one worker.
      const left = [...parts];
      const worker = async () => {
        const values: unknown[] = [];
        while (left.length > 0) values.push(await go(left.shift()!));
        return values;
      };
      return Promise.all(node.is === 'pool' ? [worker(), worker()] : [worker()]);
    }
  }
}
