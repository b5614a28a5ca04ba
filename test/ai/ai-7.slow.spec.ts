import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as ai from 'ai';
import * as ours from 'nest-a2a/ai';
import { describeModels } from './support/suite.js';

describeModels({ version: 7, ai, ours, createOpenAICompatible });
