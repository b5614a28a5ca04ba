import { Refusal, type Caller } from './caller.js';
import { requestJson } from './request-json.js';

const headers = {
  Accept: 'application/json, text/event-stream',
  'MCP-Protocol-Version': '2025-11-25',
};

/** Calls the skill as a tool, and goes on as the model of a client with no tasks and no forms does. */
export async function callByMcp(caller: Caller) {
  const { seen } = caller;
  seen.calls = 0;
  let result = await callTool(caller, `work_${caller.skill}`, caller.data, () => seen.calls++);
  const taskId = (caller.id = result._meta['nest-a2a/taskId']);
  while (result.structuredContent?.state) {
    const { question } = result.structuredContent;
    result = await (question
      ? callTool(caller, 'task_answer', { taskId, questionId: question.id, answer: 'yes' })
      : callTool(caller, 'task_status', { taskId }));
    // An answer whose reply was lost is refused the second time.
    if (result.isError) result = await callTool(caller, 'task_status', { taskId });
  }
  seen.result = result.structuredContent ?? result.content;
  if (seen.calls === 1) return;
  // MCP gives a call no id, so one whose reply was lost may have made a task that nobody answers.
  for (const id of await caller.ownTasks()) {
    if (id !== taskId) await callTool(caller, 'task_cancel', { taskId: id });
  }
}

function callTool(caller: Caller, name, args, onTry?) {
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
  return caller.persist(async (replica) => {
    onTry?.();
    const { text } = await requestJson(new URL('/mcp', replica.url), caller.token, body, {
      headers,
    });
    const { result } = JSON.parse(/^data: (.*)$/m.exec(text)?.[1] ?? text);
    if (!result) throw new Refusal(`${name}: ${text}`);
    return result;
  });
}
