import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { built } from '../support/build.js';
import { GET_CARD, mockAgent } from './support/mock-agent.js';
import { chunk, DONE, message, status, task, update, WORKING } from './support/replies.js';

function run(args: string[], input = '', env: Record<string, string> = {}) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { PATH: process.env.PATH, ...env }, timeout: 20_000 };
    const child = execFile(
      process.execPath,
      [built('src/cli/main.ts'), ...args],
      options,
      (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin?.end(input);
  });
}

it('prints the version of the package', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await run(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

it('chats on past an approval by other people', async () => {
  const agent = await mockAgent({
    SendStreamingMessage: (call) =>
      call.events(
        WORKING,
        chunk('Booked. '),
        update('AUTH_REQUIRED', 'Asked.', { approvalId: 'a' }),
      ),
    GetTask: (call) => call.result(task('COMPLETED', 'Booked. Paid.')),
  });
  expect(await run(['chat', agent.url], 'pay\n')).toEqual({
    code: 0,
    stdout: 'Booked. \nAsked.\nPaid.\n',
    stderr: '[waiting for approval by other people]\n',
  });
});

it('with --jwks marks an unsigned card, and does not chat with its agent', async () => {
  const agent = await mockAgent();
  const args = [agent.url, '--jwks', `${agent.url}/keys`];
  expect(JSON.parse((await run(['card', ...args])).stdout).verified).toBe(false);
  expect(await run(['chat', ...args], 'pay\n')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no signature'),
  });
  expect(agent.calls.map(({ key }) => key)).toEqual([GET_CARD, GET_CARD]);
});

describe('nest-a2a card', () => {
  it('prints the card in the 1.0 model, with nothing that a terminal would obey', async () => {
    const name = 'Old \u009b2J\u202e';
    const agent = await mockAgent({ [GET_CARD]: (call) => call.json({ name, url: '/a' }) });
    const { code, stdout } = await run(['card', agent.url], '', { A2A_TOKEN: ' Bearer t0k\n' });
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      name,
      supportedInterfaces: [{ protocolVersion: '0.3' }],
    });
    expect(stdout).not.toMatch(/[\u009b\u202e]/);
    expect(agent.calls[0]?.headers.authorization).toBe('Bearer t0k');
  });

  it.each([
    [['localhost:3000'], 'Give one URL'],
    [['URL', '--protocol', '2'], '--protocol must be'],
    [['URL', '--tokn', 'x'], "'--tokn'"],
    [['URL'], '401'],
  ])('given %j fails with one line that says %s', async (args, text) => {
    const { url } = await mockAgent({ [GET_CARD]: (call) => call.json({}, 401) });
    const { code, stdout, stderr } = await run([
      'card',
      ...args.map((arg) => arg.replace('URL', url)),
    ]);
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/^nest-a2a: .*\n$/);
    expect(stderr).toContain(text);
  });
});

describe('nest-a2a chat', () => {
  const question = ['Book it?', { suspendPayload: { fare: 120 }, suspensionId: 's1' }];

  it('streams, shows a question, sends the next line as its answer, and keeps the context', async () => {
    const turns = [
      [
        WORKING,
        update('WORKING', 'Searching'),
        chunk('Found '),
        chunk('AF1'),
        update('INPUT_REQUIRED', ...question),
      ],
      [WORKING, chunk({ ticket: 7 }, false, 'b'), DONE],
      [{ message: message('Bye \u001b[2J') }],
    ];
    const agent = await mockAgent({
      SendStreamingMessage: (call, nth) => call.events(...turns[nth]!).end(),
      GetTask: (call) => call.result(task(status('INPUT_REQUIRED', ...question), 'Found AF1')),
    });
    const input = '\uFEFFParis\r\n\r\n {"approved": true}\r\nthanks';
    expect(await run(['chat', agent.url, '--token', 't0k'], input)).toEqual({
      code: 0,
      stdout: 'Found AF1\nBook it?\n{"fare":120}\n{"ticket":7}\nBye \\u001b[2J\n',
      stderr: '[Searching]\n[waiting for an answer]\n',
    });
    const sent = agent.callsTo('SendStreamingMessage').map(({ body }) => body.params.message);
    expect(sent).toMatchObject([
      { parts: [{ text: 'Paris' }] },
      { parts: [{ data: { approved: true } }], taskId: 't1', metadata: { suspensionId: 's1' } },
      { parts: [{ text: 'thanks' }], contextId: 'c1' },
    ]);
    expect(sent[2]).not.toHaveProperty('taskId');
    expect(new Set(agent.calls.map(({ headers }) => headers.authorization))).toEqual(
      new Set(['Bearer t0k']),
    );
  });

  it.each([
    ['COMPLETED', 'Sunny', { code: 0, stdout: 'Sunny\n', stderr: '' }],
    ['FAILED', 'No seats.', { code: 1, stdout: '', stderr: '[failed] No seats.\n' }],
    [
      'AUTH_REQUIRED',
      'Sign in.',
      {
        code: 0,
        stdout: 'Sign in.\n',
        stderr: '[waiting for credentials]\nTask t1 still waits for an answer.\n',
      },
    ],
  ])('reports a %s task of an agent that cannot stream', async (state, text, output) => {
    const agent = await mockAgent(
      { SendMessage: (call) => call.result({ task: task(status(state, text)) }) },
      { capabilities: {} },
    );
    expect(await run(['chat', agent.url], 'Hi\n')).toEqual(output);
  });

  it('sends no more of a script after an error', async () => {
    const agent = await mockAgent({ SendStreamingMessage: (call) => call.error(-32602) });
    expect(await run(['chat', agent.url], 'Paris\nyes\n')).toMatchObject({
      code: 1,
      stderr: 'nest-a2a: No.\n',
    });
    expect(agent.callsTo('SendStreamingMessage')).toHaveLength(1);
  });
});
