import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { metrics, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { A2AAgent, A2AModule, InjectRemoteAgent, Input, Run, Skill } from 'nest-a2a';
import { ClaimsAgent, listener } from '../events/support/claims.js';
import { describeOnPostgres } from '../support/database.js';
import { ChatAgent, gate } from '../waits/support/desk.js';
import { script } from '../support/scripts.js';
import { startApp } from '../support/app.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import { stateOf } from '../support/wire.js';
import { startDesk, startReceiver, withWebhook } from './support/admin.js';

const CONTENT = 'Private words';

@A2AAgent({ id: 'planner', name: 'Planner', description: 'Plans trips.' })
class PlannerAgent {
  constructor(@InjectRemoteAgent('booking') private readonly booking) {}

  @Skill({ description: 'Plans.' }) async plan(@Input() text: string, @Run() run) {
    await run.step('draft', () => trace.getTracer('app').startSpan('own').end());
    await run.suspend('confirm', { prompt: text });
    return (await run.delegate('book', this.booking, text)).text;
  }
}

class OnDemandReader extends MetricReader {
  protected async onForceFlush() {}
  protected async onShutdown() {}
}

const exporter = new InMemorySpanExporter();
const reader = new OnDemandReader();
let desk, receiver;

beforeAll(async () => {
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  [desk, receiver] = [await startDesk(), await startReceiver()];
});
afterAll(() => desk.close().then(receiver.close));

/** A caller in a trace of its own, and the spans that have ended in it. */
function traced(wire) {
  const id = randomBytes(16).toString('hex');
  const headers = { traceparent: `00-${id}-00f067aa0ba902b7-01`, baggage: 'user=ann' };
  const spans = () => exporter.getFinishedSpans().filter((one) => one.spanContext().traceId === id);
  return { id, spans, wire: wire.with({ headers }) };
}

/** Each span as its path from the root. */
function pathsOf(spans) {
  const pathOf = ({ name, attributes, parentSpanContext }) => {
    const parent = spans.find((span) => span.spanContext().spanId === parentSpanContext?.spanId);
    const label = name === 'a2a.step' ? `step ${attributes['a2a.step']}` : name.replace('a2a.', '');
    return parent ? `${pathOf(parent)} > ${label}` : label;
  };
  return spans.map(pathOf).toSorted();
}

/** The value of a metric's series with these attributes. */
async function valueOf(name, attributes = {}): Promise<any> {
  const { scopeMetrics } = (await reader.collect()).resourceMetrics;
  const metric = scopeMetrics[0].metrics.find(({ descriptor }) => descriptor.name === name);
  const matches = (point) =>
    Object.entries(attributes).every(([key, value]) => point.attributes[key] === value);
  return (metric?.dataPoints as any[])?.find(matches)?.value;
}

describeOnPostgres('with two replicas', () => {
  test('one trace holds the request, both runs, the steps, the delegation and the webhooks', async () => {
    const headers = { Authorization: `Bearer ${await tokenFor('planner')}` };
    const replica = (options?) =>
      startDesk({
        options,
        providers: [PlannerAgent],
        imports: [A2AModule.forRemote({ name: 'booking', url: desk.url, headers })],
      });
    const first = await replica();
    const { id, spans, wire } = traced(await first.caller('ann', 'planner'));
    const task = await wire.send(CONTENT, withWebhook({ url: receiver.url }));
    await until(() => pathsOf(spans()).includes('request > webhook'));
    await first.close();

    const second = await replica(first.options);
    try {
      const done = await (await second.caller('ann', 'planner')).answer(task, CONTENT);
      expect(stateOf(done)).toBe('COMPLETED');
      await until(() => spans().filter(({ name }) => name === 'a2a.webhook').length === 2);
    } finally {
      await second.close();
    }

    expect(pathsOf(spans())).toEqual([
      'request',
      'request > run',
      'request > run',
      'request > run > step book',
      'request > run > step book > delegate',
      'request > run > step book > delegate > request',
      'request > run > step book > delegate > request > run',
      'request > run > step draft',
      'request > run > step draft > own',
      'request > webhook',
      'request > webhook',
    ]);
    const runs = spans().filter(
      ({ name, attributes }) => name === 'a2a.run' && attributes['a2a.task.id'] === task.id,
    );
    expect(runs.map(({ attributes }) => attributes['a2a.task.state'])).toEqual([
      'TASK_STATE_INPUT_REQUIRED',
      'TASK_STATE_COMPLETED',
    ]);
    for (const { traceparent, baggage } of receiver.requests) {
      expect({ traceparent, baggage }).toEqual({ traceparent: expect.stringContaining(id) });
    }
    const recorded = spans().map(({ attributes, events, status }) => [attributes, events, status]);
    expect(JSON.stringify([recorded, first.logs, second.logs])).not.toContain(CONTENT);
  });
});

test("a listener's calls are in the task's trace, and are counted by their outcome", async () => {
  let calls = 0;
  const books = listener('Books', {}, () => ++calls === 1 && Promise.reject(new Error(CONTENT)));
  const own = await startDesk({ providers: [ClaimsAgent, books] });
  const { spans, wire } = traced(await own.caller('ann', 'claims'));
  const countOf = (state) =>
    valueOf('a2a.listener.attempts', { 'a2a.listener': 'Books.on', 'a2a.delivery.state': state });
  await wire.send('x');
  await until(() => countOf('delivered')).finally(own.close);
  expect([await countOf('pending'), await countOf('delivered')]).toEqual([1, 1]);
  expect(pathsOf(spans())).toEqual([
    'request',
    'request > listener',
    'request > listener',
    'request > run',
  ]);
  const recorded = spans().map(({ attributes, events, status }) => [attributes, events, status]);
  expect(JSON.stringify(recorded)).not.toContain(CONTENT);
});

test("an operator's retry goes on in the task's trace, and the log names the task and not its message", async () => {
  const { spans, wire } = traced(desk.ann);
  const logs = [];
  desk.app.useLogger({ log() {}, warn() {}, error: (...parts) => logs.push(parts) });
  const task = await wire.send(CONTENT, { skill: 'pay' });
  await desk.admin.post(`tasks/${task.id}/retry`);
  await until(() => spans().filter(({ name }) => name === 'a2a.run').length === 2);
  expect(pathsOf(spans()).filter((path) => path.includes('step'))).toEqual([
    'request > run > step charge',
    'request > run > step charge',
    'request > run > step reserve',
  ]);
  expect(logs.join()).toContain(`Task ${task.id}`);
  expect(logs.join()).not.toContain(CONTENT);
});

test("a refused request's span has the reason, and is no error of the server", async () => {
  const { spans, wire } = traced(desk.ann);
  await wire.rpc('GetTask', { id: 'unknown' });
  const [{ kind, status, attributes }] = spans();
  expect({ kind, status }).toEqual({
    kind: SpanKind.SERVER,
    status: { code: SpanStatusCode.UNSET },
  });
  expect(attributes).toMatchObject({ 'a2a.agent': 'booking', 'error.type': 'TASK_NOT_FOUND' });
});

test('metrics count tasks, their pauses and ends, their runs and their webhooks', async () => {
  const refunds = await desk.caller('ann', 'refunds');
  const [approved, canceled] = [await refunds.send('a'), await refunds.send('b')];
  await desk.admin.post(`tasks/${canceled.id}/cancel`);
  await desk.admin.post(`tasks/${approved.id}/answer`, { text: 'yes' });
  await refunds.send('c', withWebhook({ url: receiver.url }));

  const of = (state?) => ({
    'a2a.agent': 'refunds',
    'a2a.skill': 'refund',
    ...(state && { 'a2a.task.state': `TASK_STATE_${state}` }),
  });
  const delivered = { 'a2a.agent': 'refunds', 'a2a.delivery.state': 'delivered' };
  expect(await until(() => valueOf('a2a.webhook.attempts', delivered))).toBe(1);
  expect(await until(() => valueOf('a2a.run.duration', of('COMPLETED')))).toMatchObject({
    count: 1,
  });
  expect(await valueOf('a2a.run.duration', of('INPUT_REQUIRED'))).toMatchObject({ count: 3 });
  expect(await valueOf('a2a.tasks.created', of())).toBe(3);
  const states = ['INPUT_REQUIRED', 'COMPLETED', 'CANCELED'];
  const settled = states.map((state) => valueOf('a2a.tasks.settled', of(state)));
  expect(await Promise.all(settled)).toEqual([3, 1, 1]);
});

test('a counter has the messages to working tasks, by what became of them', async () => {
  const server = await startApp({ providers: [ChatAgent] });
  try {
    const [chat, work] = [server.agent('chat'), gate()];
    const task = await chat.start(script((run) => run.nextMessage('a').then(() => work.step(run))));
    for (const text of ['one', 'two', 'three']) await chat.start(text, { taskId: task.id });
    await work.entered;
    await chat.call('CancelTask', { id: task.id });
    work.open();
    const counts = ['unread', 'read', 'dropped'].map((state) =>
      valueOf('a2a.messages', { 'a2a.skill': 'listen', 'a2a.message.state': state }),
    );
    expect(await Promise.all(counts)).toEqual([3, 1, 2]);
  } finally {
    await server.close();
  }
});

test('the backlog gauge shows the runs that wait for a replica', async () => {
  const gateway = await startDesk({ options: { runs: { concurrency: 0, leaseMs: 300 } } });
  try {
    await Promise.all([gateway.ann.start('a'), gateway.ann.start('b')]);
    await until(async () => (await valueOf('a2a.runs.backlog')) === 2);
  } finally {
    await gateway.close();
  }
});
