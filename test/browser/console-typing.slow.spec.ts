import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { startReceiver, withWebhook } from '../admin/support/admin.js';
import { ScriptAgent, script, scriptFor } from '../support/scripts.js';
import { describeWithChromium } from '../support/chromium.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import {
  admin,
  open,
  page,
  press,
  see,
  signIn,
  useScriptedConsole,
} from './console-support/console.js';

describeWithChromium("the console's forms and filters", () => {
  const rig = useScriptedConsole();
  const field = (name) => page.getByLabel(name, { exact: true });
  const untilRows = (count) =>
    until(async () => (await page.locator('tbody tr').count()) === count);
  const asking = (schema) => (run) => run.suspend('form', { prompt: 'Which?', schema });

  test('says what became of a signal, and takes a corrected one under the same id', async () => {
    const schema = z.object({ reference: z.string().startsWith('B-') });
    const task = await rig.start(async (run) => [
      await run.waitForSignal('paid', { schema }),
      await run.waitForSignal('again', { topic: 'paid', schema }),
    ]);
    await open(`#/tasks/${task.id}`);
    await see('Signal “paid”');
    await press('Send a signal');
    const send = async (reference) => {
      await field('Reference').fill(reference);
      await page.getByLabel('Signal id').fill('bank-1');
      await press('Send signal');
    };
    await send('17');
    await see('The wait “paid” passed this signal over. “Reference” must start with "B-".');
    await send('B-17');
    await see('The task took the signal.');
    await see('Signal “again”');
    await press('Send a signal');
    await send('B-18');
    await see('This signal was dropped');
  });

  test('asks for a value where a cleared field would go back to its default', async () => {
    const task = await rig.send(
      asking(
        z.object({
          mW: z.number().default(5),
          speed: z.enum(['slow', 'fast']).default('slow'),
          day: z.iso.date().default('2027-03-01'),
        }),
      ),
    );
    await open();
    await field('mW').fill('');
    await field('Speed').selectOption('Choose…');
    await field('Day').fill('');
    for (const [name, mend] of [
      ['mW', () => field('mW').fill('0')],
      ['Speed', () => field('Speed').selectOption('fast')],
      ['Day', () => field('Day').fill('2027-04-01')],
    ] as const) {
      await press('Send answer');
      await see(`“${name}” needs a value. Left empty, it would go back to its default.`);
      await mend();
    }
    await press('Send answer');
    expect(await rig.resultOf(task)).toEqual({ mW: 0, speed: 'fast', day: '2027-04-01' });
  });

  test.each(['inbox', "task's page"])(
    "keeps the form of a child's question through wrong answers, on the %s",
    async (screen) => {
      const child = asking(z.object({ approved: z.boolean(), note: z.string().max(3) }));
      const task = await rig.send(
        async (run) => (await run.delegate('ask', ScriptAgent, scriptFor(run, child))).data,
      );
      await open(screen === 'inbox' ? '#/inbox' : `#/tasks/${task.id}`);
      for (const [index, note] of ['much too long', 'long'].entries()) {
        await field('Note').fill(note);
        await press('Decline');
        await rig.logs(task, 'suspended', index + 2);
        await page.getByRole('alert').getByText('“Note” can have at most 3 characters.').waitFor();
        expect(await field('Note').inputValue()).toBe(note);
      }
      await field('Note').fill('no');
      await press('Decline');
      await see('Declined.');
      expect(await page.getByRole('article').getByRole('heading').allInnerTexts()).toEqual([
        'Which?',
      ]);
      await page.goto(`${admin.url}/console#/tasks/${task.id}`);
      await see('Answer accepted');
      const timeline = await page.getByRole('list', { name: 'Timeline' }).innerText();
      expect(timeline).toContain('Declined by operator');
      expect(timeline).not.toMatch(/Too big|TASK_STATE|race|replay|:question:/);
    },
  );

  test('keeps typed text through Back and an expired token, for its author alone, and stores no secret', async () => {
    await rig.send(
      asking(z.object({ guests: z.array(z.string()), pin: z.string().meta({ writeOnly: true }) })),
    );
    await open();
    await press('Add to guests');
    await field('Guests 1').fill('Ann');
    await field('Pin').fill('s3cret');
    await page.getByRole('link', { name: 'Audit' }).click();
    await see('Who did what');
    await page.goBack();
    expect([await field('Guests 1').inputValue(), await field('Pin').inputValue()]).toEqual([
      'Ann',
      's3cret',
    ]);
    const expire = () =>
      page.route('**/stats', (route) => route.fulfill({ status: 401, json: {} }), { times: 1 });
    await expire();
    await signIn(admin.token);
    await field('Pin').waitFor();
    await page.reload();
    expect([await field('Guests 1').inputValue(), await field('Pin').inputValue()]).toEqual([
      'Ann',
      '',
    ]);
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('s3cret');
    await expire();
    await signIn(await tokenFor('pete', ['a2a:admin']));
    await field('Pin').waitFor();
    expect(await field('Guests 1').count()).toBe(0);
  });

  test("finds a label's value, follows that task as it changes, and finds its audit by a short id", async () => {
    const task = await rig.send(async (run) => {
      await run.label({ order: 'SO-4711' });
      return run.suspend('ok', { prompt: 'Ok?' });
    });
    await open('#/tasks?search=so-4711');
    await page.getByRole('row', { name: /Input required/ }).waitFor();
    await admin.post(`tasks/${task.id}/cancel`);
    await page.getByRole('row', { name: /Canceled/ }).waitFor();
    await page.getByRole('link', { name: 'Audit' }).click();
    await field('Task').pressSequentially(`${task.id.slice(-8)}\n`);
    await page.waitForURL(/taskId/);
    await untilRows(1);
  });

  test('closes a dialog whose task has moved on, and says so', async () => {
    const task = await rig.send((run) => run.suspend('ok', { prompt: 'Ok?' }));
    await open(`#/tasks/${task.id}`);
    await press('Cancel task');
    await admin.post(`tasks/${task.id}/answer`, { text: 'yes' });
    await see('The task moved on while you were deciding');
    expect(await page.locator('dialog').count()).toBe(0);
  });

  test("shows whose each failing webhook is, and resends all of one caller's", async () => {
    const receiver = Object.assign(await startReceiver(), { status: 500 });
    try {
      for (const name of ['shop', 'shop', 'bank']) {
        const caller = rig.agent('script', { token: await tokenFor(name) });
        await caller.send(
          script(() => 'hi'),
          withWebhook({ url: receiver.url }),
        );
      }
      await open('');
      await page.getByRole('link', { name: '3 webhooks are failing' }).click();
      await page.getByRole('link', { name: 'shop' }).first().click();
      await untilRows(2);
      await see('2 failing webhooks');
      await press('Resend all');
      await press('Yes, resend them');
      await see('Queued 2 webhooks');
      expect((await admin.get('audit?action=delivery.retry')).items).toHaveLength(2);
    } finally {
      await receiver.close();
    }
  });
});
