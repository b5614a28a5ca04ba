import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { A2AError, decodeCard, v03, v1 } from './index.js';
import { snakeCase } from './json.js';
import { TASK_STATES } from './task-state.js';

const RUNS = { seed: 20_261, numRuns: 150 };
const wire = (value: unknown) => JSON.parse(JSON.stringify(value));
const shape = (required: object, optional: object = {}): fc.Arbitrary<any> =>
  fc.record<any>(
    { ...required, ...optional },
    { requiredKeys: Object.keys(required), noNullPrototype: true },
  );
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });

const word = fc.string({ minLength: 1, unit: 'binary', maxLength: 6 });
const json = fc.jsonValue({ maxDepth: 2 }).map(wire);
const metadata = fc.dictionary(word, json, { minKeys: 1, maxKeys: 2 }).map(wire);
const file = { filename: word, mediaType: word, metadata };
const part = fc.oneof(
  shape({ text: fc.string() }, { metadata }),
  shape({ data: json }, { metadata }),
  shape({ raw: fc.base64String() }, file),
  shape({ url: word }, file),
);
const message = shape(
  { messageId: word, role: fc.constantFrom('ROLE_USER', 'ROLE_AGENT'), parts: few(part) },
  { contextId: word, taskId: word, metadata, extensions: few(word), referenceTaskIds: few(word) },
);
const artifact = shape(
  { artifactId: word, parts: few(part) },
  { name: word, description: word, metadata, extensions: few(word) },
);
const status = shape({ state: fc.constantFrom(...TASK_STATES) }, { message, timestamp: word });
const task = shape(
  { id: word, contextId: word, status },
  { artifacts: few(artifact), history: few(message), metadata },
);
const ids = { taskId: word, contextId: word };
const result = fc.oneof(shape({ task }), shape({ message }));
const event = fc.oneof(
  result,
  shape({ statusUpdate: shape({ ...ids, status }, { metadata }) }),
  shape({
    artifactUpdate: shape(
      { ...ids, artifact },
      { append: fc.boolean(), lastChunk: fc.boolean(), metadata },
    ),
  }),
);
const hook = {
  id: word,
  token: word,
  authentication: shape({ scheme: word }, { credentials: word }),
};
const pushConfig = shape({ url: word }, { ...hook, taskId: word });
const configuration = shape(
  {},
  {
    acceptedOutputModes: few(word),
    historyLength: fc.nat(),
    returnImmediately: fc.constant(true),
    taskPushNotificationConfig: shape({ url: word }, hook),
  },
);
const request = shape({ message, configuration }, { metadata });

const described = { description: word };
const flows = shape({
  clientCredentials: shape({ tokenUrl: word, scopes: fc.constant({ a_b: '' }) }),
});
const scheme = fc.oneof(
  shape({ apiKeySecurityScheme: shape({ location: word, name: word }, described) }),
  shape({ httpAuthSecurityScheme: shape({ scheme: word }, { bearerFormat: word }) }),
  shape({ oauth2SecurityScheme: shape({ flows }, { oauth2MetadataUrl: word }) }),
  shape({ openIdConnectSecurityScheme: shape({ openIdConnectUrl: word }, described) }),
  shape({ mtlsSecurityScheme: shape({}, described) }),
);
const securityRequirements = few(
  shape({
    schemes: shape({}, { bearer: shape({ list: few(word) }), schemes: shape({ list: few(word) }) }),
  }),
);
const modes = few(fc.constantFrom('text/plain', 'image/png'));
const on = (protocolBinding: string, protocolVersion: string, url = 'https://a.example/a2a') => ({
  url,
  protocolBinding,
  protocolVersion,
});
const card = shape(
  {
    name: word,
    description: word,
    version: word,
    supportedInterfaces: fc
      .subarray([on('JSONRPC', '1.0'), on('HTTP+JSON', '1.0'), on('GRPC', '0.3')])
      .map((others) => [...others, on('JSONRPC', '0.3')]),
    capabilities: shape(
      {},
      {
        streaming: fc.boolean(),
        extendedAgentCard: fc.boolean(),
        extensions: few(shape({ uri: word }, { params: metadata, required: fc.boolean() })),
      },
    ),
    defaultInputModes: modes,
    defaultOutputModes: modes,
    skills: few(
      shape(
        { id: word, name: word, description: word, tags: few(word) },
        { inputModes: modes, securityRequirements },
      ),
    ),
  },
  {
    provider: shape({ organization: word, url: word }),
    iconUrl: word,
    securitySchemes: shape({}, { first_one: scheme, second: scheme }),
    securityRequirements,
  },
);

/** The same value as the other spelling that ProtoJSON allows. */
function respell(value: any, key = ''): unknown {
  if (key === 'data' || key === 'metadata') return value;
  if (key === 'state') return TASK_STATES.indexOf(value);
  if (key === 'role') return value === 'ROLE_USER' ? 1 : 2;
  if (Array.isArray(value)) return value.map((item) => respell(item));
  if (typeof value !== 'object') return value;
  const fields = Object.entries(value).map(([name, item]) => [
    snakeCase(name),
    respell(item, name),
  ]);
  return { ...Object.fromEntries(fields), unknown_field: 1 };
}

describe('the 0.3 codec', () => {
  it.each<[string, fc.Arbitrary<any>, (value: any) => unknown, (raw: unknown) => unknown]>([
    ['an event', event, (value) => v03.encodeStreamResponse(value, true), v03.decodeStreamResponse],
    ['a send', request, v03.encodeSendRequest, v03.decodeSendRequest],
    ['a reply', result, v03.encodeSendResponse, v03.decodeSendResponse],
    ['a webhook config', pushConfig, v03.encodePushConfig, v03.decodePushConfig],
    ['a card', card, v03.encodeCard, v03.decodeCard],
  ])('round-trips %s and writes no undefined field', async (_, arbitrary, encode, decode) => {
    await fc.assert(
      fc.asyncProperty(arbitrary, async (value) => {
        const encoded = encode(value);
        JSON.stringify(encoded, (_key, item) => {
          if (item === undefined) throw new Error(`${_key} is undefined`);
          return item;
        });
        expect(decode(wire(encoded))).toEqual(value);
      }),
      RUNS,
    );
  });

  it('wraps data that is not an object as the official SDK does', () => {
    expect(v03.encodePart({ data: null })).toStrictEqual({
      kind: 'data',
      data: { value: null },
      metadata: { data_part_compat: true },
    });
  });

  it('keeps an object whose metadata already has the wrapping flag', () => {
    const encoded = v03.encodePart({
      data: { value: 1, b: 2 },
      metadata: { data_part_compat: true },
    });
    expect(v03.decodePart(encoded).data).toEqual({ value: 1, b: 2 });
  });

  it('takes a send as blocking unless it says otherwise', () => {
    const message = { messageId: 'm', role: 'user', parts: [{ kind: 'text', text: '' }] };
    const decode = (configuration: object) =>
      v03.decodeSendRequest({ message, configuration }).configuration;
    expect(decode({})).toStrictEqual({});
    expect(decode({ blocking: false })).toStrictEqual({ returnImmediately: true });
    expect(() => decode({ blocking: 'false' })).toThrow(expect.objectContaining({ code: -32602 }));
  });

  it.each([{ scheme: 'Bearer' }, { schemes: ['Bearer', 'Basic'] }])(
    'reads %j',
    (authentication) => {
      const config = v03.decodePushConfig({ pushNotificationConfig: { url: 'u', authentication } });
      expect(config.authentication).toStrictEqual({ scheme: 'Bearer' });
    },
  );
});

describe('the 1.0 codec', () => {
  it('reads either spelling of ProtoJSON, and leaves free-form JSON alone', async () => {
    await fc.assert(
      fc.asyncProperty(event, pushConfig, async (value, config) => {
        expect(v1.decodeStreamResponse(wire(value))).toEqual(value);
        expect(v1.decodeStreamResponse(respell(value))).toEqual(value);
        expect(v1.decodePushConfigList(respell({ configs: [config] }))).toEqual({
          configs: [config],
        });
      }),
      RUNS,
    );
  });

  it('fills in omitted defaults', () => {
    expect(v1.decodeListTasksResponse({ tasks: [{ id: 't', status: {} }] })).toStrictEqual({
      tasks: [{ id: 't', contextId: '', status: { state: 'TASK_STATE_UNSPECIFIED' } }],
      nextPageToken: '',
      pageSize: 0,
      totalSize: 0,
    });
  });

  it('takes null data as content only where there is no other', () => {
    expect(v1.decodePart({ data: null })).toStrictEqual({ data: null });
    expect(v1.decodePart({ text: '', data: null })).toStrictEqual({ text: '' });
  });
});

describe('an unusable reply', () => {
  it.each<[string, () => unknown]>([
    ['task must be an object', () => v1.decodeTask([])],
    ['task.id must be a string', () => v1.decodeTask({ id: 1, status: {} })],
    ['task.status.state', () => v03.decodeTask({ id: 't', status: { state: 'constructor' } })],
    [
      'message.parts[0] must have exactly one',
      () => v1.decodeMessage({ parts: [{ text: '', url: '' }] }),
    ],
    ['part.file must have exactly one', () => v03.decodePart({ kind: 'file', file: {} })],
    ['event.kind', () => v03.decodeStreamResponse({})],
    ['card.name is required', () => decodeCard({ error: 'Not found' })],
  ])('is refused with "%s"', (text, decode) => {
    expect(decode).toThrow(A2AError);
    expect(decode).toThrow(
      expect.objectContaining({ code: -32006, message: expect.stringContaining(text) }),
    );
  });
});
