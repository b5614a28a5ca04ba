import { expect, test } from '@jest/globals';
import { DeskAgent, gate } from '../waits/support/desk.js';
import { script } from '../support/scripts.js';
import { describeWithChromium } from '../support/chromium.js';
import { tokenFor } from '../support/tokens.js';
import { MARKUP, open, page, see, useScriptedConsole } from './console-support/console.js';

describeWithChromium("the console's messages", () => {
  const rig = useScriptedConsole({ providers: [DeskAgent] });

  test('shows one that was read, one that is unread, and the task that it then starts', async () => {
    const desk = rig.agent('desk', { token: await tokenFor('ann') });
    const work = gate();
    const task = await desk.start(
      script(async (run) => {
        await run.takeMessages('nothing yet');
        await run.progress('Listening.');
        await run.nextMessage('facts');
        await work.step(run);
      }),
    );
    await open(`#/tasks/${task.id}`);
    await see('Waits for the message “facts”');
    await desk.start(MARKUP, { taskId: task.id });
    await see('Read 1 message at “facts”');
    const timeline = page.getByRole('list', { name: 'Timeline' });
    expect(await timeline.innerText()).toContain(MARKUP);
    expect(await timeline.innerText()).not.toContain('nothing yet');

    await desk.start('One more thing', { taskId: task.id });
    const unread = page.getByRole('region', { name: 'Unread messages' });
    await unread.getByText('One more thing').waitFor();
    work.open();
    await timeline.getByText('Went to a new task').waitFor();
    expect(await unread.count()).toBe(0);
    await timeline.getByRole('link').click();
    await timeline.getByText('"said"').waitFor();
  });
});
