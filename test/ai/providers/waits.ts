import { once } from 'node:events';
import { expect, it } from '@jest/globals';
import { until } from '../../support/until.js';
import { outputsOf, stateOf, statusText } from '../../support/wire.js';
import { DIALECTS } from './dialects.js';

/** Sends the headers and these events, and then nothing. */
const stalls =
  (...events) =>
  (response) => {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).flushHeaders();
    for (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`);
  };

const retryInfo = (retryDelay) => ({
  '@type': 'type.googleapis.com/google.rpc.RetryInfo',
  retryDelay,
});
const exhausted = (message, retryDelay) => ({
  error: { code: 429, status: 'RESOURCE_EXHAUSTED', message, details: [{}, retryInfo(retryDelay)] },
});
const limited = (message) => ({ type: 'error', error: { type: 'rate_limit_error', message } });

export function waitTests(lab) {
  const whole = (provider) => ({ text: 'Here.', reason: DIALECTS[provider].stop });

  it('is called again if it is silent past firstChunkMs, wherever it stalls', async () => {
    const limit = { firstChunkMs: 1000 };
    const cases = Object.keys(DIALECTS).flatMap((provider) => {
      const [opening] = DIALECTS[provider].events({ text: '' });
      return [
        [provider, 'before the headers', () => {}, 'streamAgent'],
        [provider, 'after the headers', stalls(), 'streamAgent'],
        [provider, 'after an empty event', stalls(opening), 'streamAgent'],
        [provider, 'after the headers', stalls(), 'streamText'],
      ];
    });
    const seen = await Promise.all(
      cases.map(async ([provider, where, stall, loop]: any[]) => {
        const options = { maxRetries: 5, [loop === 'streamText' ? 'silence' : 'timeout']: limit };
        const trial = lab.trial(provider, [stall, whole(provider)], { loop, options });
        return [provider, where, outputsOf(await trial.send())];
      }),
    );
    expect(seen).toEqual(cases.map(([provider, where]) => [provider, where, ['Here.']]));
  });

  it('is called again if the connection is cut just after the headers', async () => {
    const cut = (response) => {
      stalls()(response);
      response.socket.end();
    };
    const tasks = await Promise.all(
      ['Anthropic', 'OpenAI responses'].flatMap((provider) =>
        lab.loops.map((loop) => lab.trial(provider, [cut, whole(provider)], { loop }).send()),
      ),
    );
    expect(tasks.map(outputsOf)).toEqual(Array(6).fill(['Here.']));
  });

  it.each([300, { totalMs: 300 }, { stepMs: 300 }])(
    'fails the task with the reason at the timeout %j',
    async (timeout) => {
      const task = await lab.trial('Anthropic', [stalls()], { options: { timeout } }).send();
      expect([stateOf(task), statusText(task)]).toEqual([
        'FAILED',
        expect.stringContaining('stopped by its "timeout"'),
      ]);
    },
  );

  it("does not count a tool's time as the provider's silence, and stops the tool at its own limit", async () => {
    const execute = async (_, { abortSignal }) => {
      await once(abortSignal, 'abort');
      throw abortSignal.reason;
    };
    const timeout = { chunkMs: 1000, toolMs: 600_000, tools: { lookMs: 1200 } };
    const trial = lab.trial(
      'Anthropic',
      [{ call: { at: 'sky' }, reason: 'tool_use' }, whole('Anthropic')],
      { tool: { execute }, options: { timeout } },
    );
    expect(outputsOf(await trial.send())).toEqual(['Here.']);
    expect(JSON.stringify(trial.requests.at(-1))).toContain('aborted due to timeout');
  });

  const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();
  it.each([
    ['Google', 'retryDelay', () => ({ error: exhausted('Quota.', '3600s') })],
    ['Google', 'a list', () => ({ error: [exhausted('Quota.', '3600.25s')] })],
    ['Google', 'words', () => ({ error: exhausted('Please retry in 59m59.9s.', '0s') })],
    ['OpenAI chat', 'words', () => ({ error: limited('Please try again in 1h0m0s. See 5 s.') })],
    ['OpenAI responses', 'words', () => ({ error: limited('Please retry after 3600 seconds.') })],
    [
      'OpenAI responses',
      'the reset of the limit that is used up',
      () => ({
        headers: {
          'x-ratelimit-remaining-requests': '0',
          'x-ratelimit-reset-requests': '60m0s',
          'x-ratelimit-remaining-tokens': '5',
          'x-ratelimit-reset-tokens': '9h',
        },
      }),
    ],
    [
      'Anthropic',
      'the reset of the limit that is used up',
      () => ({
        headers: {
          'anthropic-ratelimit-input-tokens-remaining': '0',
          'anthropic-ratelimit-input-tokens-reset': inAnHour(),
        },
      }),
    ],
  ])('is left alone for the hour that %s asks for in %s', async (provider, _, refusal) => {
    const trial = lab.trial(provider, [{ status: 429, headers: {}, ...refusal() }]);
    const { id } = await lab.assistant.start('Hi', { metadata: trial.metadata });
    const [wait] = await until(async () => {
      const { waits } = await lab.admin(`tasks/${id}`);
      return waits.length > 0 && waits;
    });
    expect(Math.round((Date.parse(wait.until) - Date.now()) / 600_000)).toBe(6);
    await lab.assistant.call('CancelTask', { id });
  });

  it('gets more tries if it says when to come back', async () => {
    const refusal = { status: 429, headers: {}, error: exhausted('Quota.', '0.01s') };
    const trial = lab.trial('Google', [...Array(4).fill(refusal), whole('Google')]);
    expect(outputsOf(await trial.send())).toEqual(['Here.']);
  });
}
