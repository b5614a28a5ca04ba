import { jest } from '@jest/globals';
import * as ai from 'ai-v6';
import { createAnthropic } from 'anthropic-v6';
import { createGoogleGenerativeAI as createGoogle } from 'google-v6';
import { createOpenAI } from 'openai-v6';
import { describeProviders } from './suite.js';

jest.unstable_mockModule('ai', () => ai);
const ours = await import('nest-a2a/ai');

const packages = { createAnthropic, createOpenAI, createGoogle };
describeProviders({ version: 6, ai, ours, packages });
