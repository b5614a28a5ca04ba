import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { describeWithChromium } from '../support/chromium.js';
import { tokenFor } from '../support/tokens.js';
import { questionOf } from '../support/wire.js';
import {
  MARKUP,
  open,
  page,
  PHONE,
  press,
  see,
  signIn,
  useScriptedConsole,
} from './console-support/console.js';

const PAYLOAD = {
  supplier: 'Acme Paper',
  amount: 12_000,
  lines: [
    { item: 'Paper', quantity: 400 },
    { item: 'Toner', quantity: 12 },
  ],
};
const SCHEMA = z
  .object({
    amount: z.number().positive(),
    lines: z.array(z.object({ quantity: z.int() })),
    note: z.string().optional(),
  })
  .refine(({ amount }) => amount <= PAYLOAD.amount, {
    path: ['amount'],
    message: 'cannot be raised',
  });
const LINES = [{ quantity: 400 }, { quantity: 12 }];

describeWithChromium('an approval with data', () => {
  const rig = useScriptedConsole();

  async function ask() {
    const task = await rig.send((run) =>
      run.approval('sign-off', {
        prompt: 'Pay the invoice from Acme Paper?',
        payload: PAYLOAD,
        schema: SCHEMA,
        approvers: { ids: ['maria', 'pete'] },
        count: 2,
      }),
    );
    const id = questionOf(task).approvalId;
    const peteApproves = (fields) =>
      rig.tasks.vote(id, { approved: true, data: { lines: LINES, ...fields }, by: { id: 'pete' } });
    return { task, id, peteApproves };
  }

  async function follow(id) {
    await page.goto(`${rig.url}/a2a-approvals/inbox#/${id}`);
    await signIn(await tokenFor('maria'));
  }

  const amount = () => page.getByLabel('Amount', { exact: true });
  const changes = async (name) => {
    const group = page.getByRole('group', { name }).locator('visible=true').first();
    await group.waitFor();
    return (await group.getByRole('listitem').allInnerTexts()).map((text) =>
      text.replace(/\s+/g, ' ').trim(),
    );
  };

  test('an approver on a phone changes what the payload filled in, and votes again when another does', async () => {
    const { task, id, peteApproves } = await ask();
    await page.setViewportSize(PHONE);
    await follow(id);
    expect(await amount().inputValue()).toBe('12000');
    expect(await page.getByRole('group', { name: 'You are changing' }).count()).toBe(0);

    await amount().fill('9,5');
    await press('Approve');
    await see('must be a number such as 1234.5');
    await amount().fill('13000');
    await press('Approve');
    await see(/That data was not accepted. “.?Amount.?” cannot be raised/);

    await amount().fill('9500');
    await page.getByRole('button', { name: 'Remove Lines 2' }).click();
    await see('Lines 2');
    expect(await changes('You are changing the request')).toEqual([
      'Amount from 12,000 to 9,500',
      'Lines 2 removed, was item Toner quantity 12',
    ]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    await press('Approve');
    await see('You approved. It still needs the approval of others.');

    await peteApproves({ amount: 8000, note: MARKUP });
    await see(/Your vote no longer counts, since .?pete.? approved something else/);
    expect(await amount().inputValue()).toBe('8000');
    expect(await changes('Changed from the request')).toEqual([
      'Amount from 12,000 to 8,000',
      `Note set to ${MARKUP}`,
    ]);
    expect(await page.locator('main :is(img, b)').count()).toBe(0);
    await press('Approve');
    await see('The request is approved.');
    expect((await rig.resultOf(task)).data).toEqual({ amount: 8000, lines: LINES, note: MARKUP });
  });

  test('data that changes under the pointer cannot be approved until it has been seen', async () => {
    const { id, peteApproves } = await ask();
    await follow(id);
    await amount().waitFor();
    await peteApproves({ amount: 100 });
    await see('has just changed what is to be approved');
    expect(await page.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
    await press('I have seen the change');
    await amount().fill('200');
    await see('the votes so far no longer count');
    await page.reload();
    expect(await amount().inputValue()).toBe('200');
    await press('Approve');
    await see('You approved. It still needs the approval of others.');
  });

  test('a yes that changes nothing leaves what is being typed alone, and a no needs no valid field', async () => {
    const { task, id, peteApproves } = await ask();
    await follow(id);
    await amount().fill('half');
    await peteApproves({ amount: 12_000 });
    await see('The same as was requested.');
    expect(await amount().inputValue()).toBe('half');
    await press('Decline');
    expect(await rig.resultOf(task)).toMatchObject({ approved: false });
  });

  test("an operator overrides with other data, which the task's timeline shows", async () => {
    const { task, peteApproves } = await ask();
    await peteApproves({ amount: 9000 });
    await open(`#/tasks/${task.id}`);
    expect(await amount().inputValue()).toBe('9000');
    await amount().fill('7000');
    await see('You are changing the request');
    await press('Override: approve');
    await page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click();
    expect((await rig.resultOf(task)).data.amount).toBe(7000);
    const timeline = page.getByRole('list', { name: 'Timeline' });
    const shown = timeline.getByRole('group', { name: 'Changed from the request' });
    expect(await shown.innerText()).toMatch(/Amount\s+from\s+12,000\s+to\s+7,000/);
  });
});
