import type { Tool } from '@modelcontextprotocol/server';

/** Ends each skill's description, since a model may see nothing else of how tasks work. */
export const HOW_TO_GO_ON =
  'If the result has a taskId, the work has started and is not finished: do not call this tool again for it. ' +
  'Call task_answer if the result has a question, and otherwise task_status, until you get the final result.';

const taskId = { type: 'string', description: 'The taskId that an earlier result gave.' };

/** The tools by which a model follows a task through a client that knows nothing of tasks. */
export const TASK_TOOLS: Tool[] = [
  {
    name: 'task_status',
    title: 'Follow a task',
    description:
      'Waits a while for a task that another tool started, and gives its final result, its question, or that it is still working. ' +
      'While the result has a taskId and no question, call this again.',
    inputSchema: { type: 'object', properties: { taskId }, required: ['taskId'] },
    annotations: { readOnlyHint: true },
  },
  {
    name: 'task_answer',
    title: "Answer a task's question",
    description:
      "Answers the question that a task is waiting on, and gives the task's next result. " +
      'Put the question to the user, unless they have already told you the answer.',
    inputSchema: {
      type: 'object',
      properties: {
        taskId,
        questionId: { type: 'string', description: "The question's id." },
        answer: {
          description: "A value that fits the question's schema, or text if that is empty.",
          anyOf: [
            { type: 'string' },
            { type: 'object', additionalProperties: true },
            { type: 'number' },
            { type: 'boolean' },
            { type: 'array', items: {} },
          ],
        },
      },
      required: ['taskId', 'questionId', 'answer'],
    },
  },
  {
    name: 'task_cancel',
    title: 'Cancel a task',
    description:
      'Cancels a task that has not finished, and has its work undone where that is possible.',
    inputSchema: { type: 'object', properties: { taskId }, required: ['taskId'] },
    annotations: { destructiveHint: true },
  },
];
