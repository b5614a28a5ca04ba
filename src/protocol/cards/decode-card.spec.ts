import { describe, expect, it } from '@jest/globals';
import { decodeCard } from './decode-card.js';

const on = (protocolBinding: string, protocolVersion: string, url: string) => ({
  url,
  protocolBinding,
  protocolVersion,
});

describe('decodeCard', () => {
  it.each<[object, object[]]>([
    [{}, [on('JSONRPC', '0.3', '')]],
    [{ url: '${HOST}/a2a', preferred_transport: 'REST' }, [on('HTTP+JSON', '0.3', '${HOST}/a2a')]],
    [
      { url: '/a', protocolVersions: ['1.0.1', 'v0.3'] },
      [on('JSONRPC', '1.0', '/a'), on('JSONRPC', '0.3', '/a')],
    ],
    [
      { supported_interfaces: [{ url: '/a', protocol_binding: 'json-rpc' }] },
      [on('JSONRPC', '1.0', '/a')],
    ],
    [
      {
        supportedInterfaces: [
          { url: '/a', transport: 'urn:ws', protocolVersion: '1', tenant: 't' },
        ],
      },
      [{ ...on('urn:ws', '1.0', '/a'), tenant: 't' }],
    ],
    [
      {
        url: '/a',
        protocolVersion: '0.3.0',
        additionalInterfaces: [
          { url: '/a', transport: 'jsonrpc' },
          { url: '/g', transport: 'grpc' },
        ],
      },
      [on('JSONRPC', '0.3', '/a'), on('GRPC', '0.3', '/g')],
    ],
  ])('finds the interfaces of %j', (fields, interfaces) => {
    expect(decodeCard({ name: 'A', ...fields }).supportedInterfaces).toStrictEqual(interfaces);
  });

  it('reads a careless mix of both versions', () => {
    const decoded = decodeCard({
      name: 'A',
      url: '/a',
      version: 2,
      capabilities: ['chat'],
      default_input_modes: ['text', 7],
      'x-vendor': true,
      security_schemes: {
        flat: { type: 'HTTP', scheme: 'bearer' },
        wrapped: { api_key_security_scheme: { in: 'header', name: 'X-Key' } },
        unknown: { type: 'magic' },
      },
      security: [{ flat: ['read'] }, { schemes: { wrapped: {} } }],
    });
    expect(decoded).toStrictEqual({
      name: 'A',
      description: '',
      version: '',
      supportedInterfaces: [on('JSONRPC', '0.3', '/a')],
      capabilities: {},
      defaultInputModes: ['text/plain'],
      defaultOutputModes: [],
      skills: [],
      securitySchemes: {
        flat: { httpAuthSecurityScheme: { scheme: 'bearer' } },
        wrapped: { apiKeySecurityScheme: { location: 'header', name: 'X-Key' } },
      },
      securityRequirements: [
        { schemes: { flat: { list: ['read'] } } },
        { schemes: { wrapped: { list: [] } } },
      ],
    });
  });
});
