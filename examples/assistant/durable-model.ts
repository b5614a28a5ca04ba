import { wrapLanguageModel, type LanguageModel } from 'ai';
import { TaskFailedError, type SkillRun } from 'nest-a2a';

/** A provider's model, such as `anthropic(id)` or `gateway(id)`. */
export type Model = Exclude<LanguageModel, string>;

/** Makes each call of the model a step, so that a replay reads the stored reply. */
export function durable(model: Model, run: SkillRun): Model {
  let calls = 0;
  return wrapLanguageModel({
    model,
    middleware: {
      wrapStream: async ({ doStream }) => ({
        stream: new ReadableStream({
          async start(output: ReadableStreamDefaultController) {
            let shown = 0;
            const call = async (): Promise<unknown[]> => {
              const { stream } = await doStream();
              const parts: unknown[] = [];
              try {
                for await (const part of stream) {
                  if (part.type === 'error') throw part.error;
                  // It holds a Date, which would come back from the store as a string.
                  if (part.type === 'response-metadata') continue;
                  parts.push(part);
                  // Tools run at the finish, so it waits until the reply is stored.
                  if (part.type !== 'finish') output.enqueue(parts[shown++]);
                }
              } catch (cause) {
                // This error is never retried: callers may have seen some of the text.
                throw new TaskFailedError('The model broke off its reply.', { cause });
              }
              return parts;
            };
            const parts = await run.step(`model:${++calls}`, call, { retries: 2 });
            for (const part of parts.slice(shown)) output.enqueue(part);
            output.close();
          },
        }),
      }),
    },
  });
}
