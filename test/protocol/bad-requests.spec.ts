import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { V03_METHODS } from '../../src/protocol/methods.js';
import { startApp } from '../support/app.js';
import { message, messageV03, outputsOf } from '../support/wire.js';
import { EchoAgent } from '../support/echo.agent.js';

let server, v1;
beforeAll(async () => {
  server = await startApp({ providers: [EchoAgent] });
  v1 = server.agent('echo');
});
afterAll(() => server.close());

const request = (params, fields = {}) => ({
  jsonrpc: '2.0',
  id: 7,
  method: 'SendMessage',
  params,
  ...fields,
});
const answerTo = async (body, wire = v1) => {
  const response = await wire.post(body);
  return { status: response.status, ...(await response.json()) };
};

describe('the body', () => {
  const json = () => JSON.stringify(request({ message: message('héllo') }));

  test.each([
    ['application/a2a+json', () => json()],
    ['Application/JSON; charset=UTF-8', () => json()],
    ['application/json', () => `\uFEFF${json().replaceAll(',', ',\r\n\t')}\r\n`],
    ['application/json; charset="utf-16le"', () => Buffer.from(`\uFEFF${json()}`, 'utf16le')],
  ])('is read as %s', async (type, body) => {
    const { result } = await answerTo(body(), v1.with({ headers: { 'Content-Type': type } }));
    expect(outputsOf(result.task)).toEqual(['héllo']);
  });

  test('of another type is -32005', async () => {
    const wire = v1.with({ headers: { 'Content-Type': 'application/x-www-form-urlencoded' } });
    expect(await answerTo(json(), wire)).toMatchObject({ status: 200, error: { code: -32005 } });
  });

  test.each([
    ['{"jsonrpc":', -32700, null, /not valid JSON/],
    ['', -32700, null, /empty/],
    [Buffer.from(json(), 'latin1'), -32700, null, /charset utf-8/],
    [[request({})], -32600, null, /batches/],
    ['null', -32600, null, /object/],
    [request({}, { id: {} }), -32600, null, /"id"/],
    [request({}, { jsonrpc: '1.0' }), -32600, 7, /"jsonrpc"/],
    [request({}, { method: undefined }), -32600, 7, /"method"/],
    [request({}, { method: 'constructor' }), -32601, 7, /not found/],
    [request({}, { method: 'sendMessage' }), -32601, 7, /Use one of SendMessage, /],
    [request([]), -32602, 7, /params must be an object/],
  ])('that is bad (%#) gets its code', async (body, code, id, text) => {
    expect(await answerTo(body)).toEqual({
      status: 200,
      jsonrpc: '2.0',
      id,
      error: {
        code,
        message: expect.stringMatching(text),
        data: [
          {
            '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
            reason: expect.any(String),
            domain: 'a2a-protocol.org',
          },
          ...(code === -32602
            ? [expect.objectContaining({ fieldViolations: [expect.anything()] })]
            : []),
        ],
      },
    });
  });

  test('for an unknown agent is a 404', async () => {
    expect((await answerTo(json(), server.agent('nobody'))).status).toBe(404);
  });
});

describe('params', () => {
  test.each([
    ['message', { message: undefined }],
    ['message.role', { message: message('x', { role: undefined }) }],
    ['message.role', { message: message('x', { role: 'user' }) }],
    ['message.parts', { message: message([]) }],
    ['message.parts[0]', { message: message([{}]) }],
    ['message.parts[1]', { message: message([{ text: 'a' }, { text: 'a', data: {} }]) }],
    ['message.parts[0].text', { message: message([{ text: 5 }]) }],
    ['message.parts[0].raw', { message: message([{ raw: 'not base64!' }]) }],
    ['message.messageId', { message: message('x', { messageId: 'a\0b' }) }],
    ['message.contextId', { message: message('x', { contextId: 'a\ud800' }) }],
    ['message.metadata', { message: message('x', { metadata: [] }) }],
    [
      'configuration.historyLength',
      { message: message('x'), configuration: { historyLength: -1 } },
    ],
    [
      'configuration.returnImmediately',
      { message: message('x'), configuration: { returnImmediately: 'false' } },
    ],
  ])('with a bad %s are -32602, and name it', async (field, params) => {
    const { error } = await v1.rpc('SendMessage', params);
    expect([error.code, error.message.split(' ')[2]]).toEqual([-32602, field]);
  });

  test.each([
    ['message.parts[0].kind', [{ text: 'x' }]],
    ['message.parts[0].text', [{ kind: 'text', data: {} }]],
    ['message.parts[0].file', [{ kind: 'file', file: { name: 'x' } }]],
    ['message.parts[0].data', [{ kind: 'data', data: 'x' }]],
  ])('under 0.3 with a bad %s are -32602, and name it', async (field, parts) => {
    const { error } = await v1
      .with({ version: '' })
      .rpc('message/send', { message: messageV03('', { parts }) });
    expect([error.code, error.message.split(' ')[2]]).toEqual([-32602, field]);
  });

  test('whose data and metadata have awkward keys come back unchanged', async () => {
    const awkward = '{"__proto__":{"a":1},"constructor":"x","toString":null,"":[]}';
    const body = JSON.stringify(
      request({ message: message([{ data: '@' }], { metadata: '@' }) }),
    ).replaceAll('"@"', awkward);
    const { history, artifacts } = (await answerTo(body)).result.task;
    expect(
      [history[0].metadata, artifacts[0].parts[0].data].map((value) => JSON.stringify(value)),
    ).toEqual([awkward, awkward]);
  });
});

describe('any JSON', () => {
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }),
    fc.constantFrom(
      '\0',
      '\ud800',
      '',
      'x'.repeat(300),
      '界'.repeat(256),
      -1,
      2 ** 31,
      '0000-00-00T00:00:00Z',
      '0000-01-01T00:00:00+23:00',
    ),
  );
  const pathsOf = (value, path = []) =>
    typeof value === 'object'
      ? [path, ...Object.entries(value).flatMap(([key, inner]) => pathsOf(inner, [...path, key]))]
      : [path];
  const replaced = (value, [key, ...rest], by) =>
    key === undefined
      ? by
      : Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, by) });

  async function expectProtocolAnswer(wire, body) {
    const response = await wire.post(JSON.stringify(body));
    const text = await response.text();
    const replies = /^(id|event):/.test(text) ? text.match(/(?<=^data: ).*?(?=\n)/gms) : [text];
    expect(response.status).toBeLessThan(500);
    for (const reply of replies.map((json) => JSON.parse(json))) {
      expect(Object.keys(reply)).toEqual([
        'jsonrpc',
        'id',
        expect.stringMatching(/^(result|error)$/),
      ]);
      expect(reply.error?.code).not.toBe(-32603);
    }
  }

  test('as a body gets an answer of the protocol', async () => {
    await fc.assert(
      fc.asyncProperty(odd, (body) => expectProtocolAnswer(v1, body)),
      { seed: 1, numRuns: 60 },
    );
  });

  test.each(['0.3', '1.0'])(
    'in any field of any %s method gets an answer of the protocol',
    async (version) => {
      const { id } = await v1.send('ended');
      // A loopback port, which the address rules refuse: no generated case calls anything.
      const hook = {
        id: 'h',
        url: 'http://127.0.0.1:9',
        token: 't',
        authentication: { schemes: ['Bearer'] },
      };
      const parts =
        version === '1.0'
          ? [{ text: 'x' }, { raw: 'aGk=' }]
          : [
              { kind: 'text', text: 'x' },
              { kind: 'file', file: { bytes: 'aGk=' } },
            ];
      const sent = (version === '1.0' ? message : messageV03)('', {
        parts,
        contextId: 'c',
        taskId: '',
        metadata: { skillId: 'echo' },
      });
      const list = {
        contextId: 'c',
        pageSize: 2,
        pageToken: '',
        status: '',
        statusTimestampAfter: '',
        historyLength: 1,
      };
      const valid = (method) =>
        method.startsWith('message')
          ? { message: sent, configuration: { historyLength: 1 } }
          : method === 'tasks/list'
            ? list
            : {
                ...hook,
                id,
                taskId: id,
                pushNotificationConfigId: 'h',
                pushNotificationConfig: hook,
                pageToken: '',
              };
      const bodies = fc.constantFrom(...Object.values(V03_METHODS)).chain((method) => {
        const params = valid(method);
        const paths = pathsOf(params).filter((path) => !path.includes('url'));
        return fc
          .tuple(fc.constantFrom(...paths), odd)
          .map(([path, by]) => request(replaced(params, path, by), { method }));
      });
      const property = fc.asyncProperty(bodies, (body) =>
        expectProtocolAnswer(v1.with({ version }), body),
      );
      await fc.assert(property, { seed: 2, numRuns: 500 });
    },
  );
});
