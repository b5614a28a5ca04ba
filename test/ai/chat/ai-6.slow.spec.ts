import { jest } from '@jest/globals';
import * as ai from 'ai-v6';
import { createOpenAICompatible } from 'openai-compatible-v6';
import { Chat } from 'react-v6';
import { describeChat } from './suite.js';

// The real version 6, under the name by which the package imports it.
jest.unstable_mockModule('ai', () => ai);
const ours = await import('nest-a2a/ai');
const chat = await import('nest-a2a/ai/chat');

describeChat({ version: 6, ai, ours, chat, Chat, createOpenAICompatible });
