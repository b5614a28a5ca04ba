import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { startApp } from '../support/app.js';
import { untilState } from '../support/until.js';
import { message, messageV03, outputsOf, stateOf } from '../support/wire.js';
import { EchoAgent, PlainAgent } from '../support/echo.agent.js';

let server, v1, v03;
beforeAll(async () => {
  server = await startApp({
    providers: [EchoAgent, PlainAgent],
    options: { runs: { shutdownGraceMs: 0 } },
  });
  v1 = server.agent('echo');
  v03 = v1.with({ version: '' });
});
afterAll(() => server.close());

const codeOf = async (wire, method, params?) => (await wire.rpc(method, params)).error?.code;

describe('versions', () => {
  test.each([
    ['', 'completed'],
    ['0.3', 'completed'],
    ['0.3.0', 'completed'],
    ['1.0', 'TASK_STATE_COMPLETED'],
    [' 1.0.1 ', 'TASK_STATE_COMPLETED'],
  ])('A2A-Version %j reads a task as %s', async (version, state) => {
    const { id } = await v1.send('hi');
    expect((await v1.with({ version }).call('tasks/get', { id })).status.state).toBe(state);
  });

  test('the version may be in the query', async () => {
    const wire = server.agent('echo?A2A-Version=1.0', { version: '' });
    expect(stateOf(await wire.send('hi'))).toBe('COMPLETED');
  });

  test.each(['2.0', '1', '0.2.5', '1.1', 'v1.0'])('A2A-Version %s is -32009', async (version) => {
    expect(await v1.with({ version }).rpc('GetTask', { id: 'x' })).toMatchObject({
      id: 1,
      error: { code: -32009 },
    });
  });

  test('a 1.0 method with no version says which header to send', async () => {
    expect((await v03.rpc('SendMessage', {})).error).toMatchObject({
      code: -32601,
      message: expect.stringContaining('A2A-Version: 1.0'),
    });
  });

  test("every kind of part made in 1.0 is read in 0.3's shape", async () => {
    const parts = [
      { text: 'a' },
      { data: { b: 1 } },
      { raw: 'aGk=', filename: 'c.txt' },
      { url: 'https://files.test/d' },
    ];
    const { id } = await v1.send(parts);
    expect((await v03.call('tasks/get', { id })).artifacts[0].parts).toEqual([
      { kind: 'text', text: 'a' },
      { kind: 'data', data: { b: 1 } },
      { kind: 'file', file: { bytes: 'aGk=', name: 'c.txt' } },
      { kind: 'file', file: { uri: 'https://files.test/d' } },
    ]);
  });
});

describe('a send', () => {
  test('under 1.0 may be in snake_case with numeric enums', async () => {
    const params = {
      message: {
        message_id: 'snake',
        context_id: 'c',
        role: 1,
        parts: [{ text: 'hi', media_type: 'text/plain' }],
      },
      configuration: { history_length: 0 },
    };
    const { task } = await v1.call('message/send', params);
    expect([task.contextId, task.history, task.artifacts[0].parts]).toEqual([
      'c',
      undefined,
      [{ text: 'hi', mediaType: 'text/plain' }],
    ]);
  });

  test('blocks unless told not to, in either version', async () => {
    const send = async (configuration) =>
      (await v03.call('message/send', { message: messageV03('hi'), configuration })).status.state;
    expect(await send({ acceptedOutputModes: [] })).toBe('completed');
    expect(await send({ blocking: false })).toBe('working');
    const task = await v1.start('hi');
    expect(stateOf(task)).toBe('WORKING');
    expect(outputsOf(await untilState(v1, task.id, 'COMPLETED'))).toEqual(['hi']);
  });
});

test.each(['today', '2026-02-31T00:00:00Z'])('a list after %j is -32602', async (time) => {
  expect(await codeOf(v1, 'ListTasks', { statusTimestampAfter: time })).toBe(-32602);
});

describe('streams', () => {
  test('under 0.3 only the last status is final, and every event has an id', async () => {
    const events = await (
      await v03.stream('message/stream', { message: messageV03('slow') })
    ).read();
    expect(events.map(({ eventId, result }) => [eventId, result.kind, result.final])).toEqual([
      ['1', 'task', undefined],
      ['2', 'status-update', false],
      ['3', 'artifact-update', undefined],
      ['4', 'status-update', true],
    ]);
  });
});

describe('capabilities and extensions', () => {
  const URI = 'https://extensions.test/audit/v1';

  test('0.3 has a code of its own for a missing extended card', async () => {
    expect(await codeOf(v03, 'agent/getAuthenticatedExtendedCard')).toBe(-32007);
  });

  test.each([
    ['1.0', 'A2A-Extensions', message('x')],
    ['0.3', 'X-A2A-Extensions', messageV03('x')],
  ])(
    'under %s the active extensions are echoed, and reach the skill',
    async (version, header, sent) => {
      const plain = server.agent('plain', {
        version,
        headers: { [header]: `https://unknown.test , ${URI}` },
      });
      const { result, headers } = await plain.rpc('message/send', { message: sent });
      expect([headers.get(header), outputsOf(result.task ?? result)]).toEqual([
        URI,
        [{ extensions: [URI] }],
      ]);
    },
  );
});
