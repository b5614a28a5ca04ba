import { expect, test } from '@jest/globals';
import { block } from '../support/writes.js';
import { startApp } from '../support/app.js';
import { describeWithChromium } from '../support/chromium.js';
import { describeOnPostgres } from '../support/database.js';
import {
  admin,
  ann,
  MARKUP,
  open,
  page,
  press,
  see,
  store,
  useConsole,
} from './console-support/console.js';

describeOnPostgres('a blocked task', () => {
  describeWithChromium('in the console', () => {
    useConsole();

    test('is found by its filter, says why as text, and is retried with an accept', async () => {
      const task = await ann.send('Paris', { skill: 'book' });
      const writer = await startApp({ options: { ...store, runs: { concurrency: 0 } } });
      await block(writer, task, 'DIVERGED', MARKUP).finally(writer.close);

      await open('#/tasks?blocked=true');
      await page.getByRole('link', { name: task.id.slice(-8) }).click();
      await see('Blocked: the code no longer matches');
      await page.getByRole('region', { name: 'Why it is blocked' }).getByText(MARKUP).waitFor();
      await press('Accept and retry');
      await press('Yes, accept the change');
      await see('Retried by olga');
      const { items } = await admin.get(`audit?taskId=${task.id}`);
      expect(items).toMatchObject([{ action: 'task.retry', details: { accept: true } }]);
    });

    test('that needs a missing key is found from the overview, which names the key', async () => {
      const task = await ann.send('Paris', { skill: 'book' });
      const options = { ...store, encryptionKey: 'another'.repeat(5), encryptContent: true };
      const writer = await startApp({ options: { ...options, runs: { concurrency: 0 } } });
      await block(writer, task, 'DIVERGED', 'Sealed.').finally(writer.close);
      const { keys } = (await admin.get('stats')).encryption;

      await open('#/');
      const card = page.getByRole('region', { name: 'Encryption keys' });
      await card.getByText('Missing').waitFor();
      await card.getByText(keys.at(-1).id).waitFor();
      await card.getByRole('link', { name: 'Its newest task' }).click();
      await see('The task cannot be decrypted');
    });
  });
});
