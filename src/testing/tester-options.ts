import type { DynamicModule, INestApplicationContext } from '@nestjs/common';
import type { AnswerTaskOptions, StartTaskOptions } from '../api/task-options.js';
import type { CallerInput } from '../api/caller.js';
import type { A2AOptions, AppEntities, DatabaseOptions } from '../api/options.js';

/** Makes the module under test, which must import `a2a`. It is called again on each restart. */
export type TestModuleFactory = (a2a: DynamicModule) => Promise<INestApplicationContext>;

/** The module's options. `database: { entities }` puts the app's tables in the embedded database. */
export type TesterOptions = Partial<Omit<A2AOptions, 'database'>> & {
  database?: DatabaseOptions | AppEntities;
  /** Replays each task once more when it has ended, to see that its skill repeats itself. Default true. */
  replayAtEnd?: boolean;
};

/** Where a test's message goes, and who sends it. */
export type TestSendOptions = Pick<
  StartTaskOptions,
  'agent' | 'skill' | 'caller' | 'contextId' | 'messageId' | 'metadata'
>;

/** Who sends a test's message to a working task, which must be theirs. */
export type TestSteerOptions = Pick<StartTaskOptions, 'caller' | 'messageId' | 'metadata'>;

/** Who gives a test's answer. */
export type TestAnswerOptions = Pick<AnswerTaskOptions, 'by'> & {
  /** Answers as this caller would, who must own the task and have its scopes. `by` is an operator. */
  caller?: CallerInput;
};
