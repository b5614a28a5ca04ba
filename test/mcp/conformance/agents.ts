// Skills whose tools have the names and the behaviour that the conformance suite asks for.
import { setTimeout as sleep } from 'node:timers/promises';
import { A2AAgent, Input, Run, Skill, TaskFailedError } from 'nest-a2a';
import { z } from 'zod';

const about = (id) => ({ id, name: id, description: 'For the conformance suite.' });
const skill = (id) => Skill({ id, description: 'For the conformance suite.' });

const IMAGE = { raw: 'AQID', mediaType: 'image/png' };
const FILE = { text: 'A note.', filename: 'note.txt', mediaType: 'text/plain' };
async function give(run, ...parts) {
  await run.artifact({ parts });
}

const NAME = { prompt: 'Your name?', schema: z.object({ name: z.string().optional() }) };
const CONFIRM = { prompt: 'Go on?', schema: z.object({ confirm: z.boolean().optional() }) };

@A2AAgent(about('test'))
class TestAgent {
  @skill('simple_text') text() {
    return 'Some text.';
  }
  @skill('image_content') image(@Run() run) {
    return give(run, IMAGE);
  }
  @skill('audio_content') audio(@Run() run) {
    return give(run, { raw: 'AQID', mediaType: 'audio/wav' });
  }
  @skill('embedded_resource') file(@Run() run) {
    return give(run, FILE);
  }
  @skill('multiple_content_types') mixed(@Run() run) {
    return give(run, { text: 'All three.' }, IMAGE, FILE);
  }
  @skill('error_handling') fail() {
    throw new TaskFailedError('It always fails.');
  }
  @skill('tool_with_progress') async progress(@Run() run) {
    for (const stage of ['Begun.', 'Half done.', 'Done.']) await run.progress(stage);
    return 'Finished.';
  }
  @skill('input_required_result_elicitation') async name(@Run() run) {
    return `Hello, ${(await run.suspend('user_name', NAME)).name}.`;
  }
  @skill('input_required_result_request_state') async state(@Run() run) {
    return run.suspend('confirm', CONFIRM).then(() => 'state-ok');
  }
  @skill('input_required_result_tampered_state') tampered(@Run() run) {
    return run.suspend('confirm', CONFIRM);
  }
  @skill('input_required_result_multi_round') async rounds(@Run() run) {
    return { first: await run.suspend('step1', NAME), second: await run.suspend('step2', NAME) };
  }
  @skill('input_required_result_multiple_inputs') several(@Run() run) {
    return Promise.all([run.suspend('user_name', NAME), run.suspend('confirm', CONFIRM)]);
  }
  @skill('input_required_result_capabilities') capabilities(@Run() run) {
    return run.suspend('user_name', NAME);
  }
  @skill('tool_with_task') withTask(@Run() run) {
    return run.suspend('user_name', NAME);
  }
}

@A2AAgent(about('say'))
class SayAgent {
  @skill('greet') greet(@Input(z.object({ name: z.string() })) { name }) {
    return `Hello, ${name}!`;
  }
}

@A2AAgent(about('slow'))
class SlowAgent {
  @skill('compute') async compute(@Input(z.object({ seconds: z.number() })) input, @Run() run) {
    await run.sleep('compute', input.seconds * 1000);
    return 'Computed.';
  }
}

@A2AAgent(about('failing'))
class FailingAgent {
  @skill('job') async job() {
    await sleep(1000);
    throw new TaskFailedError('The job failed.');
  }
}

@A2AAgent(about('protocol'))
class ProtocolAgent {
  @skill('error_job') async job() {
    await sleep(1000);
    throw new Error('A bug.');
  }
}

@A2AAgent(about('confirm'))
class ConfirmAgent {
  @skill('delete') delete(@Run() run) {
    return run.suspend('confirm', CONFIRM);
  }
}

@A2AAgent(about('multi'))
class MultiAgent {
  @skill('input') input(@Run() run) {
    return Promise.all([run.suspend('name', NAME), run.suspend('confirm', CONFIRM)]);
  }
}

export const AGENTS = [
  TestAgent,
  SayAgent,
  SlowAgent,
  FailingAgent,
  ProtocolAgent,
  ConfirmAgent,
  MultiAgent,
];
