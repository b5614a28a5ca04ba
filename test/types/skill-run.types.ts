import type { Readable } from 'node:stream';
import type { A2AOptions, AbortCause, LoopResult, SkillRun, Stored } from 'nest-a2a';

// Only compiled, by `npm run typecheck`.
type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(...proof: Same<A, B> extends true ? [] : [never]): void;

class Order {
  at = new Date();
  total(): number {
    return 1;
  }
}

class Declined extends Error {
  reason = 'funds';
  card = { last4: '4242' };

  private constructor() {
    super();
  }
}

// @ts-expect-error -- the check itself can fail
same<Stored<Date>, Date>();
same<Stored<Date | URL>, string>();
same<Stored<Order>, { at: string }>();
same<Stored<[Date, bigint]>, [string, bigint]>();
same<Stored<{ at?: Date | null }>, { at?: string | null }>();
same<Stored<void>, void>();
same<Stored<unknown>, unknown>();
same<Stored<Buffer>, Buffer>();
same<Stored<ArrayBuffer | DataView>, ArrayBuffer | DataView>();
same<Stored<{ bytes: Float32Array[] }>, { bytes: Float32Array[] }>();
same<Stored<Map<Date, Set<Order>>>, Map<string, Set<{ at: string }>>>();
same<Stored<ReadonlySet<bigint>>, Set<bigint>>();
same<Stored<Error>, Error>();
same<Stored<AggregateError>, AggregateError>();
same<Stored<Declined>['reason'], string>();
same<Extract<keyof Stored<Declined>, 'card'>, never>();
same<
  Stored<{ name: string; message: string; at: Date }>,
  { name: string; message: string; at: string }
>();
same<Stored<Promise<1> | Readable | Generator | Response | Blob | RegExp>, never>();
same<Extract<AbortCause, 'blocked'>, 'blocked'>();

export const errors: A2AOptions['errors'] = [Declined];
// @ts-expect-error -- it is no error
export const notErrors: A2AOptions['errors'] = [Order];

export async function loops(run: SkillRun): Promise<void> {
  const text = await run.loop('a', 0, async (n) => (n < 3 ? { next: n + 1 } : { done: 'ok' }));
  same<typeof text, string>();

  const at = await run.loop('b', { since: new Date(), seen: new Set<string>() }, async (state) => {
    same<typeof state, { since: string; seen: Set<string> }>();
    if (state.seen.size > 9) return { done: new Date() };
    if (state.seen.size > 5) return { next: state };
    return { next: { since: new Date(), seen: state.seen } };
  });
  same<typeof at, string>();

  const count = await run.loop('c', false, (isLast) => (isLast ? { done: 1 } : { next: true }));
  same<typeof count, number>();

  const maybe = await run.loop('d', 0, async (n) => (n ? { done: [n].at(1) } : { next: 1 }));
  same<typeof maybe, number | undefined>();

  const nothing = await run.loop('e', 0, async (n) => (n ? { done: undefined } : { next: 1 }));
  same<typeof nothing, undefined>();

  const round = async (n: number): Promise<LoopResult<number, Order>> => ({ next: n });
  const order = await run.loop('f', 0, round);
  same<typeof order, { at: string }>();

  const list = await run.loop('list', ['a'], async (known) =>
    known.length > 2 ? { done: known } : { next: [...known, 'b'] },
  );
  list.map((item) => item.trim());

  await run.loop('for ever', 0, async (n) => ({ next: n + 1 }));
  // @ts-expect-error -- the next state is of another type
  await run.loop('g', 0, async () => ({ next: 'one' }));
  // @ts-expect-error -- a round must say how it ends
  await run.loop('h', 0, async (n) => n);
}

export async function options(run: SkillRun): Promise<void> {
  run.onClose(async () => 1);
  await run.step('a', () => 1, { timeoutMs: 1 });
  await run.waitForSignal('b', { shared: true });
  await run.approval('c', { prompt: '?', approvers: { ids: ['a'] }, compare: 'payload' });
  // @ts-expect-error -- only the prompt can be excused
  await run.suspend('d', { prompt: '?', compare: 'prompt' });
}

export async function approvalData(run: SkillRun): Promise<void> {
  const rules = { prompt: '?', approvers: { ids: ['a'] } };
  const { approved, data } = await run.approval('a', { ...rules, schema: Order });
  // @ts-expect-error -- a no has no data
  data.total();
  if (approved) same<typeof data, Order>();
  const plain = await run.approval('b', rules);
  same<typeof plain.data, unknown>();
}
