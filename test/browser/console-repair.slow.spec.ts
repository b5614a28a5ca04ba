import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { HOUR } from '../support/rig.js';
import { fail, notebook, play, script } from '../support/scripts.js';
import { describeWithChromium } from '../support/chromium.js';
import { tokenFor } from '../support/tokens.js';
import { until } from '../support/until.js';
import {
  MARKUP,
  open,
  page,
  PHONE,
  press,
  see,
  useScriptedConsole,
} from './console-support/console.js';

@A2AAgent({ id: 'payouts', name: 'Payouts', description: 'Blocks on an error.' })
class PayoutsAgent {
  @Skill({ description: 'Runs a script.', onError: 'block' }) careful(@Run() run) {
    return play(run);
  }
}

describeWithChromium("the console's repairs", () => {
  const rig = useScriptedConsole({ providers: [PayoutsAgent] });
  const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));
  const region = (name) => page.getByRole('region', { name });
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);

  /** A task that has paid, and then blocks because a deploy renamed that step. */
  async function renamed(note) {
    let name = 'pay';
    const task = await rig.start(async (run) => {
      await run.step(name, note(name));
      return run.waitForSignal('go');
    });
    await rig.logs(task, 'waiting');
    await rig.unloaded(task);
    name = 'charge';
    await rig.tasks.signal(task.id, 'go', 'done');
    await rig.blocks(task);
    await rig.unloaded(task);
    return task;
  }

  test('opens on a group of failures, leads to its tasks, and retries those that it asked about', async () => {
    let isDown = true;
    const send = (n) =>
      rig.send((run) => run.step('ship', isDown ? fail(`No ${MARKUP} ${n}`) : () => n));
    const tasks = await times(3, send);
    await page.setViewportSize(PHONE);
    await open('');
    await see('3 failed');
    await page.getByRole('img', { name: /^3 tasks over/ }).waitFor();
    expect([await page.locator('main :is(img, b)').count(), await width()]).toEqual([
      0,
      PHONE.width,
    ]);
    await page.getByRole('link', { name: 'Show the 3 tasks' }).click();
    await until(async () => (await page.locator('tbody tr').count()) === 3);
    await page.goBack();

    await press('Retry 3 tasks');
    const later = await send(4);
    await see('4 failed');
    isDown = false;
    await press('Yes, retry');
    await see('Retried 3 tasks of script / plain.');
    expect(await Promise.all(tasks.map(rig.resultOf))).toEqual([0, 1, 2]);
    await press('Retry 1 task');
    await rig.retry(later);
    await see('while you were deciding, so nothing was sent');
    await see('Nothing needs you');
  });

  test('shows the stored call beside the new one, and says what accepting a group does', async () => {
    const { notes, note } = notebook();
    const task = await renamed(note);
    await open('');
    await page.getByRole('link', { name: 'Open the task' }).click();
    await region('Why it is blocked').waitFor();
    const cells = await region('Why it is blocked').getByRole('cell').allInnerTexts();
    expect(cells.map((text) => text.trim())).toEqual([
      'Step “pay”',
      'Step “charge”',
      'Signal “go”',
      'Not reached',
    ]);
    await page.goBack();
    await press('Retry 1 task');
    await see('The work of a renamed call is then done again');
    await page.getByLabel('Accept the code as it is now').check();
    await press('Accept and retry');
    expect([await rig.resultOf(task), notes]).toEqual(['done', ['pay', 'charge']]);
  });

  test('says why a group, and its task, cannot be retried', async () => {
    const task = await rig.send(async (run) => {
      await run.step('pay', () => 1, { undo: () => {} });
      throw new Error('No letter.');
    });
    await until(async () => (await rig.detail(task)).undo === 'done');
    await open('');
    await see('It cannot be retried, because its undos have begun.');
    await page.getByRole('link', { name: 'Open the task' }).click();
    await see("No retry. The task's undos have begun");
    expect(await page.getByRole('button', { name: 'Retry' }).count()).toBe(0);
  });

  test("shows a parent's tokens with its child's, and deletes both", async () => {
    const child = script((run) =>
      run.step('ask', ({ recordUsage }) => recordUsage({ inputTokens: 1200, outputTokens: 34 })),
    );
    const task = await rig.send((run) => run.delegate('c', 'script', child));
    await open(`#/tasks/${task.id}`);
    await region('Tokens').getByText('With its children').waitFor();
    expect(await region('Tokens').innerText()).toMatch(/With its children\s+1,200 in, 34 out/);
    await press('Delete');
    await press('Yes, delete it');
    await page.getByRole('cell', { name: 'Deleted' }).waitFor();
    expect([await rig.row(task), await rig.childrenOf(task)]).toEqual([undefined, []]);
  });

  test("shows a blocked task's real error, exports it, and retries it from a step", async () => {
    let address = 'nowhere';
    const payouts = rig.agent('payouts', { token: await tokenFor('ann') });
    const task = await payouts.send(
      script(async (run) => {
        const to = await run.step('look up', () => address);
        return run.step('post', to === 'nowhere' ? fail('No such street.') : () => to);
      }),
    );
    await rig.unloaded(task);
    await open(`#/tasks/${task.id}`);
    await region('Why it is blocked').getByText('Error: No such street.').first().waitFor();
    const [download] = await Promise.all([page.waitForEvent('download'), press('Export')]);
    const record = JSON.parse(await readFile(await download.path(), 'utf8'));
    expect([download.suggestedFilename(), record.tasks[0].id]).toEqual([
      `task-${task.id}.json`,
      task.id,
    ]);

    address = 'Oslo';
    await press('Retry from a step');
    await page.getByLabel('Step', { exact: true }).selectOption('look up');
    await press('Retry from there');
    await see('Retried by operator, from the step “look up”');
    expect(await rig.resultOf(task)).toBe('Oslo');
  });

  test('pauses a skill, shows who did and what waits, and resumes it', async () => {
    await open('');
    await page.getByText('Pause a skill', { exact: true }).click();
    await page.getByLabel('Skill to pause').selectOption({ label: 'script / plain' });
    await press('Pause');
    await press('Yes, pause it');
    await region('Paused skills').getByText('by operator').waitFor();
    const task = await rig.start(() => 'ran');
    await region('Paused skills').getByRole('link', { name: '1 task waits' }).waitFor();
    await press('Resume');
    await press('Yes, resume it');
    expect(await rig.resultOf(task)).toBe('ran');
    await see('Nothing needs you');
  });

  test('points to a question, and offers no action on a read-only server', async () => {
    await rig.send((run) => run.suspend('ok', { prompt: 'Ok?' }));
    await rig.send(fail('Down.'));
    const json = { id: 'operator', canAct: false, readOnly: true };
    await page.route('**/me', (route) => route.fulfill({ json }));
    await open('');
    await see('Read-only server');
    await see('1 failed');
    expect(await page.locator('main :is(button, summary)').count()).toBe(0);
    await page.getByRole('link', { name: '1 task waits for an answer or a vote' }).click();
    await see('Ok?');
  });

  test('charts where a task spent its week, and stays small for thousands of events', async () => {
    const task = await rig.send(() => 'hi');
    const start = Date.now() - 200 * HOUR;
    const events = [
      [0, { kind: 'opened', by: 'ann' }],
      ...Array.from({ length: 3000 }, (_, n) => [
        (n + 1) / 125,
        { kind: 'step', name: `row ${n}` },
      ]),
      [24, { kind: 'waiting', name: 'paid', wait: { name: 'paid', kind: 'signal' } }],
      [168, { kind: 'resolved', name: 'paid' }],
      [168, { kind: 'ended', state: 'TASK_STATE_COMPLETED' }],
    ].map(([hours, event]: any, n) => ({
      ...event,
      seq: n + 1,
      at: new Date(start + hours * HOUR),
    }));
    await page.route('**/events?*', (route, request) => {
      const cursor = Number(new URL(request.url()).searchParams.get('cursor'));
      return route.fulfill({ json: { items: events.slice(cursor), nextCursor: null } });
    });
    await open(`#/tasks/${task.id}`);
    const chart = region('Where the time went');
    await chart.getByText('7 d in all').waitFor();
    const rows = await chart.getByRole('row').allTextContents();
    expect(rows).toEqual(['Step “row #” ×3,0001 d', 'Signal “paid”6 d']);
    const [steps, wait] = await Promise.all(
      [0, 1].map((n) => chart.locator('rect').nth(n).boundingBox()),
    );
    expect(wait.width / steps.width).toBeCloseTo(6, 1);
    expect(await page.locator('main *').count()).toBeLessThan(2000);
    await see('2,803 earlier events');
  });
});
