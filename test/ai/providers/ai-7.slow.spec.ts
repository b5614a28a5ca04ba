import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogle } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import * as ai from 'ai';
import * as ours from 'nest-a2a/ai';
import { describeProviders } from './suite.js';

const packages = { createAnthropic, createOpenAI, createGoogle };
describeProviders({ version: 7, ai, ours, packages });
