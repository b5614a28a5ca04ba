import { expect, test } from '@jest/globals';
import { startDesk } from '../admin/support/admin.js';
import { listener } from '../events/support/claims.js';
import { script } from '../support/scripts.js';
import { describeWithChromium } from '../support/chromium.js';
import { admin, open, page, press, see, useScriptedConsole } from './console-support/console.js';

describeWithChromium('the console', () => {
  const rig = useScriptedConsole();

  test('leads to a failing listener, and forgets it once no replica has it', async () => {
    const failing = listener('Books', {}, () => Promise.reject(new Error('The ledger is down.')));
    const service = await startDesk({ providers: [failing], options: rig.options });
    try {
      await rig.acme.send(script(() => 'Done.'));
      await open('#/');
      await page.getByRole('link', { name: '1 event has not reached its listener' }).click();
      await page.getByRole('row', { name: /Failing.*Books\.on.*The ledger is down/ }).waitFor();
      await see('On 1 replica');
      await see('1 failing delivery');
    } finally {
      await service.close();
    }
    await see('No running replica calls this listener');
    await press('Forget');
    await press('Yes, forget it');
    await see('None matches this filter.');
    expect((await admin.get('listeners')).items).toEqual([]);
  });
});
