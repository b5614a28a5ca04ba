import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { AgentCard, generateAgentCardSignature, verifyAgentCardSignature } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import canonicalize from 'canonicalize';
import { CompactSign } from 'jose';
import { CardSigner } from '../../src/cards/card-signer.js';
import { SIGNING_ALGORITHMS } from '../../src/api/signing-key.js';
import { decodeCard, v03, verifyCard } from '../../src/protocol/index.js';
import { bearerCard, makeKey } from '../support/signing.js';

process.env.MASTRA_TELEMETRY_DISABLED = '1';
const { MastraClient } = await import('@mastra/client-js');

let served: object;
let baseUrl: string;
const server = createServer((_, response) => {
  response.setHeader('Content-Type', 'application/json').end(JSON.stringify(served));
});

beforeAll(async () => {
  // The SDK logs each signature that it passes over.
  jest.spyOn(console, 'debug').mockReturnValue();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
afterAll(() => void server.close());

const wire = (value: unknown) => JSON.parse(JSON.stringify(value));
const CARDS: [string, object][] = [
  ['1.0 card without scopes', bearerCard()],
  ['1.0 card with scopes', bearerCard(['book'])],
  ['0.3 card without scopes', v03.encodeCard(bearerCard())],
  ['0.3 card with scopes', v03.encodeCard(bearerCard(['book']))],
];

describe.each([...SIGNING_ALGORITHMS])('%s', (alg) => {
  const key = makeKey(alg);
  const header = { alg, kid: key.kid, typ: 'JOSE' };
  const trust = { algorithms: [alg], keyProvider: () => key.publicPem };
  const sdkVerify = verifyAgentCardSignature(async () => key.pair.publicKey);
  const sdkSign = generateAgentCardSignature(key.pair.privateKey, header);
  const verifiers = [
    () => new MastraClient({ baseUrl }).getA2A('booking').getAgentCard({ verifySignature: trust }),
    () => sdkVerify(wire(served)),
    async () => (await new ClientFactory().createFromUrl(baseUrl)).getAgentCard({}, sdkVerify),
  ];

  it.each(CARDS)('our %s passes Mastra and the SDK until it is changed', async (_, card) => {
    served = await (await CardSigner.create([key], { lossySignatures: true })).sign(card);
    for (const verify of verifiers) await verify();
    served = { ...served, name: 'Impostor' };
    for (const verify of verifiers) await expect(verify()).rejects.toThrow(/signature/);
  });

  it.each(CARDS)("the SDK's signature on a raw %s verifies", async (_, card) => {
    const result = await verifyCard(wire(await sdkSign(wire(card))), trust);
    expect(result.verified).toBe(true);
    expect(result.card.supportedInterfaces).toEqual(bearerCard().supportedInterfaces);
  });

  it("the SDK's signature on a parsed card verifies, less its security schemes", async () => {
    const signed = await sdkSign(AgentCard.fromJSON(bearerCard(['book'])));
    const { card, verified } = await verifyCard(wire(AgentCard.toJSON(signed)), trust);
    expect(verified).toBe(true);
    expect(card.securitySchemes).toBeUndefined();
    expect(card.securityRequirements).toEqual(bearerCard(['book']).securityRequirements);
  });

  // Mastra's signer is in its server package, so Mastra's own verifier vouches for this signature.
  it.each(CARDS)("a signature of Mastra's form on a %s verifies in full", async (_, card) => {
    const jws = await new CompactSign(Buffer.from(canonicalize(card)!))
      .setProtectedHeader(header)
      .sign(key.pair.privateKey);
    const [encodedHeader, , signature] = jws.split('.');
    served = { ...card, signatures: [{ protected: encodedHeader, signature }] };
    await verifiers[0]!();
    expect(await verifyCard(wire(served), trust)).toEqual({
      card: decodeCard(served),
      verified: true,
    });
  });
});
