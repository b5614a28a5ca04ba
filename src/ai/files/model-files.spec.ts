import { describe, expect, it } from '@jest/globals';
import { AddressRules } from '../../lib/address-rules.js';
import { ModelFiles } from './model-files.js';

describe('a file for a model that takes every https URL', () => {
  const model: any = { supportedUrls: { 'application/pdf': [/^https:\/\//g] } };

  /** No connection is made: no name has an address that the rules permit. */
  async function fateOf(url) {
    const lookedUp = [];
    const rules = new AddressRules([], (hostname, _, callback) => {
      lookedUp.push(hostname);
      process.nextTick(callback, null, []);
    });
    const file = {
      type: 'file',
      mediaType: 'Application/PDF',
      data: { type: 'url', url: new URL(url) },
    };
    const params: any = { prompt: [{ role: 'user', content: [file] }] };
    try {
      await new ModelFiles(() => [], rules, {}).prepare(
        model,
        params,
        new AbortController().signal,
      );
      return 'given to the provider';
    } catch (error) {
      if (lookedUp.length === 0) return error.name;
      expect(error.cause.message).toMatch(/private, loopback or link-local/);
      return 'downloaded under the address rules';
    }
  }

  it.each([
    ['https://a.example/files/a.pdf', 'given to the provider'],
    ['https://notgoogleapis.com/a.pdf', 'given to the provider'],
    ['http://a.example/a.pdf', 'downloaded under the address rules'],
    ['https://storage.googleapis.com/bucket/a.pdf', 'downloaded under the address rules'],
    ['https://bucket.Storage.GoogleAPIs.com./a.pdf', 'downloaded under the address rules'],
    ['https://storage.cloud.google.com/bucket/a.pdf', 'downloaded under the address rules'],
    ['https://generativelanguage.googleapis.com/v1beta/files/abc', 'TaskRejectedError'],
    ['HTTPS://GenerativeLanguage.googleapis.com.:443/v1/%66iles/abc', 'TaskRejectedError'],
    ['https://10.0.0.1/a.pdf', 'TaskRejectedError'],
    ['https://ann:password@a.example/a.pdf', 'TaskRejectedError'],
  ])('at %s: %s', async (url, fate) => {
    expect(await fateOf(url)).toBe(fate);
  });
});
