import { once } from 'node:events';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { AgentCard } from '@a2a-js/sdk';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Injectable, Scope } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Type } from 'class-transformer';
import { IsInt, IsOptional, IsString, Min, ValidateNested } from 'class-validator';
import { A2AAgent, Input, Skill } from 'nest-a2a';
import { z } from 'zod';
import { EchoAgent, PLATFORMS } from '../hosts/support/host.js';
import { startApp } from '../support/app.js';
import { freshStore } from '../support/database.js';
import { jwtAuth } from '../support/tokens.js';
import { until } from '../support/until.js';

class SeatDto {
  @IsInt() @Min(1) row: number;
}
class TripDto {
  @IsString() to: string;
  @IsOptional() @ValidateNested({ each: true }) @Type(() => SeatDto) seats?: SeatDto[];
}

const about = {
  name: 'Booking',
  description: 'Books flights.',
  version: '2.1.0',
  provider: { organization: 'Example', url: 'https://example.com' },
  documentationUrl: 'https://example.com/docs',
  iconUrl: 'https://example.com/icon.png',
};
const book = {
  name: 'Book',
  description: 'Books.',
  tags: ['travel'],
  examples: ['To Paris'],
  inputModes: ['application/json'],
  outputModes: ['application/pdf'],
};

@A2AAgent({
  ...about,
  id: 'booking',
  default: true,
  scopes: ['travel'],
  inputModes: ['text/plain'],
  capabilities: { pushNotifications: false },
  extensions: [{ uri: 'urn:x', required: true, params: { level: 1 } }],
})
class BookingAgent {
  @Skill({ ...book, default: true, scopes: ['pay'] }) book(@Input() _trip: TripDto) {}
  @Skill({ id: 'look-up', description: 'Finds.' }) find(
    @Input(z.object({ code: z.string() })) _query,
  ) {}
  @Skill({ description: 'Refunds.', extendedCardOnly: true }) refund(@Input() _seat: SeatDto) {}
}

@Injectable({ scope: Scope.REQUEST })
class PerRequest {
  canActivate = () => true;
}

const store = freshStore();
const ROOT = '/.well-known/agent-card.json';
const V1 = { 'A2A-Version': '1.0' };
let host;
const fetchCard = (headers = {}, path = ROOT) => fetch(host.url + path, { headers });
const cardAt = async (path, headers = {}) => (await fetchCard(headers, path)).json();

describe('an app with several agents', () => {
  let url, common;
  beforeAll(async () => {
    host = await startApp({
      providers: [EchoAgent, BookingAgent, { provide: APP_GUARD, useClass: PerRequest }],
      options: { ...store, auth: jwtAuth },
    });
    url = `${host.url}/a2a/booking`;
    const own = (name) => ({ uri: `urn:nest-a2a:${name}:v1`, description: expect.any(String) });
    common = {
      ...about,
      supportedInterfaces: [
        { url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
        { url, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
        { url, protocolBinding: 'JSONRPC', protocolVersion: '0.3' },
      ],
      capabilities: {
        streaming: true,
        pushNotifications: false,
        extensions: [
          { uri: 'urn:x', required: true, params: { level: 1 } },
          { ...own('input-schemas'), params: expect.any(Object) },
          own('replay'),
          own('credentials'),
          own('transcript'),
        ],
      },
      defaultInputModes: ['text/plain'],
      defaultOutputModes: ['text/plain', 'application/json'],
    };
  });
  afterAll(() => host.close());

  const lookUp = { id: 'look-up', name: 'look-up', description: 'Finds.', tags: ['look-up'] };

  test('has a 1.0 card in strict ProtoJSON', async () => {
    const card = await cardAt(ROOT, V1);
    const needing = (...list) => [{ schemes: { bearer: { list } } }];
    expect(card).toEqual({
      ...common,
      capabilities: { ...common.capabilities, extendedAgentCard: true },
      skills: [{ id: 'book', ...book, securityRequirements: needing('travel', 'pay') }, lookUp],
      securitySchemes: {
        bearer: { httpAuthSecurityScheme: { scheme: 'bearer', bearerFormat: 'JWT' } },
      },
      securityRequirements: needing('travel'),
    });
    // The SDK's generated code drops any unknown field or default value.
    for (const one of [card, await cardAt('/.well-known/echo/agent-card.json', V1)]) {
      expect(AgentCard.toJSON(AgentCard.fromJSON(one))).toEqual(one);
    }
  });

  test('has a 0.3 card with its own fields, and schemes in both spellings', async () => {
    expect(await cardAt(ROOT)).toEqual({
      ...common,
      url,
      protocolVersion: '0.3.0',
      preferredTransport: 'JSONRPC',
      supportsAuthenticatedExtendedCard: true,
      skills: [{ id: 'book', ...book, security: [{ bearer: ['travel', 'pay'] }] }, lookUp],
      securitySchemes: {
        bearer: {
          type: 'http',
          scheme: 'bearer',
          bearerFormat: 'JWT',
          httpAuthSecurityScheme: { scheme: 'bearer', bearerFormat: 'JWT' },
        },
      },
      security: [{ bearer: ['travel'] }],
    });
  });

  test('shows the input schema of each skill that is shown', async () => {
    const { skills } = (await cardAt(ROOT, V1)).capabilities.extensions[1].params;
    const seat = {
      type: 'object',
      required: ['row'],
      properties: { row: { type: 'integer', minimum: 1 } },
    };
    expect(Object.keys(skills)).toEqual(['book', 'look-up']);
    expect(skills).toMatchObject({
      book: {
        required: ['to'],
        properties: { to: { type: 'string' }, seats: { type: 'array', items: seat } },
      },
      'look-up': { required: ['code'], properties: { code: { type: 'string' } } },
    });
  });

  test("serves each agent's own skills, and the default agent at the root", async () => {
    const { skills } = await cardAt('/.well-known/echo/agent-card.json');
    expect(skills.map(({ id }) => id)).toEqual(['echo', 'held', 'who']);
    for (const path of ['/.well-known/agent.json', '/.well-known/booking/agent-card.json']) {
      expect(await cardAt(path)).toEqual(await cardAt(ROOT));
    }
    for (const id of ['missing', 'constructor', '%00']) {
      expect((await fetchCard({}, `/.well-known/${id}/agent-card.json`)).status).toBe(404);
    }
  });

  test.each([
    ['', '0.3.0'],
    ['0.3', '0.3.0'],
    ['0.3.0', '0.3.0'],
    ['1.0', undefined],
    [' 1.0.1 ', undefined],
  ])('chooses a card by the version "%s", in the header or the query', async (asked, version) => {
    for (const card of [
      await cardAt(ROOT, { 'a2a-VERSION': asked }),
      await cardAt(`${ROOT}?A2A-Version=${encodeURIComponent(asked)}`),
    ]) {
      expect([card.name, card.protocolVersion]).toEqual(['Booking', version]);
    }
  });

  test.each(['1', '0.2.5', 'latest'])('refuses the version %s with a 400', async (asked) => {
    const response = await fetchCard({ 'A2A-Version': asked });
    expect(response.status).toBe(400);
    expect((await response.json()).error.details[0].reason).toBe('VERSION_NOT_SUPPORTED');
  });

  test('lets a cache keep each version, and check it by ETag', async () => {
    const { headers } = await fetchCard(V1);
    expect([headers.get('vary'), headers.get('cache-control')]).toEqual([
      'A2A-Version',
      'max-age=300',
    ]);
    const etag = headers.get('etag');
    for (const known of [etag, `"other", ${etag}`, etag.slice(2), '*']) {
      const response = await fetchCard({ ...V1, 'If-None-Match': known });
      expect([response.status, response.headers.get('etag')]).toEqual([304, etag]);
    }
    const since = { 'If-Modified-Since': headers.get('last-modified') };
    expect((await fetchCard({ 'If-None-Match': etag, ...since })).status).toBe(200);
    expect(
      (await fetch(host.url + ROOT, { method: 'HEAD', headers: V1 })).headers.get('etag'),
    ).toBe(etag);
  });

  test('lets a cache check it by a date, which holds still', async () => {
    const modified = (await fetchCard()).headers.get('last-modified');
    await until(() => Date.now() > Date.parse(modified) + 1000);
    const statusSince = async (date) => (await fetchCard({ 'If-Modified-Since': date })).status;
    expect(await statusSince(modified)).toBe(304);
    expect(await statusSince(new Date().toUTCString())).toBe(304);
    expect(await statusSince(new Date(0).toUTCString())).toBe(200);
    expect(await statusSince('never')).toBe(200);
  });
});

describe.each(PLATFORMS)("on %s, a card's URL", (platform, adapter) => {
  afterEach(() => host.close());
  const forwarded = { 'X-Forwarded-Host': 'edge.example:8443', 'X-Forwarded-Proto': 'https' };

  async function start({ trustProxy = false, ...options }) {
    host = await startApp({
      providers: [EchoAgent],
      options: { ...store, ...options },
      adapter: adapter({ trustProxy }),
      configure(app) {
        app.setGlobalPrefix('api');
        if (platform === 'Express') app.set('trust proxy', trustProxy);
      },
    });
  }
  /** By `node:http`, since `fetch` sets the Host header itself. */
  async function urlWith(headers) {
    const [response] = await once(get(host.url + ROOT, { headers, agent: false }), 'response');
    return ((await json(response)) as any).url ?? response.statusCode;
  }

  test('follows the Host header, and no forwarded header of a proxy that is not trusted', async () => {
    await start({});
    expect(await urlWith(forwarded)).toBe(`${host.url}/api/a2a/echo`);
    expect(await urlWith({ Host: 'Agents.Example:80' })).toBe('http://agents.example/api/a2a/echo');
    expect(await urlWith({ Host: '[::1]:81' })).toBe('http://[::1]:81/api/a2a/echo');
    expect(await urlWith({ Host: 'not a host' })).toBe(400);
    expect(await cardAt(ROOT, V1)).not.toHaveProperty('securitySchemes');
  });

  test('follows the forwarded headers of a trusted proxy', async () => {
    await start({ trustProxy: true });
    expect(await urlWith(forwarded)).toBe('https://edge.example:8443/api/a2a/echo');
    expect(await urlWith({ 'X-Forwarded-Proto': 'javascript' })).toBe(400);
    expect(await urlWith({})).toBe(`${host.url}/api/a2a/echo`);
  });

  test('is publicUrl and the prefixes, whatever the request says', async () => {
    await start({
      trustProxy: true,
      publicUrl: ' HTTPS://Agents.Example/edge/\r\n',
      prefix: 'v1.x/',
    });
    expect(await urlWith(forwarded)).toBe('https://agents.example/edge/api/v1.x/a2a/echo');
  });
});

test('with no default agent, the root card is a 404 that says so', async () => {
  @A2AAgent({ id: 'twin', name: 'Twin', description: 'Repeats too.' })
  class TwinAgent extends EchoAgent {}
  host = await startApp({ providers: [EchoAgent, TwinAgent], options: store });
  const { error } = await cardAt(ROOT);
  await host.close();
  expect(error).toMatchObject({ code: 404, message: 'No agent is the default one.' });
});

test('with no agent at all, the 404 says how to add one', async () => {
  host = await startApp({ providers: [], options: store });
  const { error } = await cardAt(ROOT);
  await host.close();
  expect(error.message).toMatch("in a module's providers");
});
