import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { post } from '../mcp/support/clients.js';
import { until } from '../support/until.js';
import { outputsOf, questionOf, stateOf, statusText } from '../support/wire.js';
import { startDemo } from './support/demo.js';

describe('the demo on its embedded database', () => {
  let demo;
  beforeAll(async () => {
    demo = await startDemo('embedded');
  });
  afterAll(() => demo?.destroy());

  it('prints commands that work when pasted', async () => {
    const commands = demo.welcome.split('The demo is running')[1].match(/^ {2}.+$/gm);
    const { stdout } = await promisify(execFile)('sh', ['-ec', commands.join('\n')]);
    expect(stdout).toMatch(
      /"name":"Booking".*Sunday.*TASK_STATE_INPUT_REQUIRED.*TASK_STATE_COMPLETED.*Your reference.*"transfer":"T-1".*TASK_STATE_COMPLETED.*R-2/s,
    );
    const [before, incident] = stdout.split('{"items":');
    expect(before).not.toContain('"error"');
    expect(incident).toMatch(
      /"step":"letter".*ordre.*"blocked":"ERROR".*"count":2.*"dryRun":false,"count":2/,
    );
    const mended = async () =>
      (await (await demo.admin('tasks?agent=refund&state=completed')).json()).items;
    await until(async () => (await mended()).length === 2);
    expect([
      demo.output().match(/Refunding O-/g).length,
      demo.output().includes('Taking back'),
    ]).toEqual([2, false]);
  });

  it("prints the console's address and an admin token", async () => {
    const page = await fetch(/Console: (\S+)/.exec(demo.welcome)[1]);
    expect([page.status, page.headers.get('Content-Type')]).toEqual([
      200,
      expect.stringContaining('text/html'),
    ]);
    expect((await demo.admin('tasks')).status).toBe(200);
  });

  it("prints an editor's settings, with which its skills are tools", async () => {
    const { mcpServers } = JSON.parse(/^\{"mcpServers".*/m.exec(demo.welcome)[0]);
    const { url, headers } = mcpServers['nest-a2a-demo'];
    const params = { name: 'booking_book', arguments: { to: 'Oslo' } };
    const { result } = await (await post(url, '', 'tools/call', params, { headers })).json();
    expect(result.structuredContent.question.payload.to).toBe('Oslo');
  });

  it.each([
    ['Book a flight to Paris', 'Paris'],
    ['\uFEFF book a flight from london TO  new\r\nyork!', 'New York'],
    ['I want to fly to Addis Ababa', 'Addis Ababa'],
    [' { "to": "Oslo" }', 'Oslo'],
    [{ to: 'Oslo' }, 'Oslo'],
  ])('offers a flight for %j', async (request, city) => {
    expect(questionOf(await demo.agent('booking').send(request)).suspendPayload.to).toBe(city);
  });

  it('asks for a city that was not named, and books nothing when the fare is declined', async () => {
    const booking = demo.agent('booking');
    const asked = await booking.send('Book me a flight');
    expect(statusText(asked)).toBe('Which city?');
    const { suspendPayload: offer } = questionOf(await booking.answer(asked, 'rome'));
    expect(offer.to).toBe('Rome');
    expect(stateOf(await booking.answer(asked, 'No.'))).toBe('REJECTED');
    expect(demo.airlineCalls('Booked', offer)).toBe(0);
  });

  it('keeps a paused task and its token through kill -9, and searches once', async () => {
    const paused = await demo.agent('booking').send({ to: 'Paris' });
    const offer = questionOf(paused).suspendPayload;
    await demo.restart('SIGKILL');

    const done = await demo.agent('booking').answer(paused, { approved: true });
    expect(stateOf(done)).toBe('COMPLETED');
    expect(outputsOf(done)).toMatchObject([offer]);
    expect(demo.airlineCalls('Offered', offer)).toBe(1);
  });

  it('shuts down cleanly on SIGINT', async () => {
    expect(await demo.stop('SIGINT')).toEqual([0, null]);
  });
});
