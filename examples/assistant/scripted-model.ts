// Not a language model: a few fixed rules in a model's shape, so that the demo runs with no key.
import { simulateReadableStream, type LanguageModel } from 'ai';

type Model = Extract<LanguageModel, { specificationVersion: 'v4' }>;
type Prompt = Parameters<Model['doStream']>[0]['prompt'];
type Reply = { text: string; calls: [tool: string, input: object][] };

const LABEL = '[Scripted model]';
const HELP =
  'I only match keywords. Ask for tips, for the weather in Rome, to book a flight to Rome, or to ' +
  'email ann@example.com. Set AI_GATEWAY_API_KEY for a real model.';
const TIPS = `Here are my tips, which are the same for every city:
1. Walk wherever you can, and take the side streets.
2. See the famous sights early, before the coaches arrive.
3. Eat where the menu is short and in one language.
4. Leave one afternoon with no plan at all.`;

export const scriptedModel: Model = {
  specificationVersion: 'v4',
  provider: 'demo',
  modelId: 'scripted',
  supportedUrls: {},
  doGenerate: () => Promise.reject(new Error('The scripted model only streams.')),
  async doStream({ prompt }) {
    const { text, calls } = replyTo(prompt);
    const id = 'text';
    const words = `${LABEL} ${text}`.split(/(?<= )/);
    const stream = simulateReadableStream({
      // The tips are slow, so that there is time to steer, stop or reload.
      chunkDelayInMs: text.includes(TIPS) ? 120 : 10,
      chunks: [
        { type: 'text-start', id } as const,
        ...words.map((delta) => ({ type: 'text-delta', id, delta }) as const),
        { type: 'text-end', id } as const,
        ...calls.map(([toolName, input]) => ({
          type: 'tool-call' as const,
          toolCallId: toolName,
          toolName,
          input: JSON.stringify(input),
        })),
        {
          type: 'finish',
          finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop', raw: undefined },
          usage: {
            inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
            outputTokens: { total: 0, text: 0, reasoning: 0 },
          },
        } as const,
      ],
    });
    return { stream };
  },
};

/** Repeats what the tools have just returned, and calls those that the user's new words name. */
function replyTo(prompt: Prompt): Reply {
  const news = prompt.slice(prompt.findLastIndex(({ role }) => role === 'assistant') + 1);
  const lines = news.flatMap((one) => (one.role === 'tool' ? one.content.map(resultOf) : []));
  const message = news
    .flatMap((one) => (one.role === 'user' ? one.content : []))
    .map((part) => (part.type === 'text' ? part.text : ''))
    .join(' ');
  const [to] = /[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+/.exec(message) ?? [];
  const calls: Reply['calls'] = [];
  if (/weather|forecast/i.test(message)) calls.push(['weather', { message }]);
  if (/\b(book|fly|flight)/i.test(message)) calls.push(['booking', { message }]);
  if (to) calls.push(['email', { to, body: message }]);
  if (calls.length > 0) lines.push('One moment.');
  else if (/\btips?\b/i.test(message)) lines.push(TIPS);
  else if (lines.length === 0) lines.push(HELP);
  return { text: lines.join('\n'), calls };
}

function resultOf(part: Extract<Prompt[number], { role: 'tool' }>['content'][number]): string {
  const value = 'output' in part && 'value' in part.output ? part.output.value : '';
  return typeof value === 'string' ? value : (value as { text: string }).text;
}
