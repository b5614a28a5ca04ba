import { jest } from '@jest/globals';
import * as ai from 'ai-v6';
import { createOpenAICompatible } from 'openai-compatible-v6';
import { describeModels } from './support/suite.js';

// The real version 6, under the name by which the package imports it.
jest.unstable_mockModule('ai', () => ai);
const ours = await import('nest-a2a/ai');

describeModels({ version: 6, ai, ours, createOpenAICompatible });
