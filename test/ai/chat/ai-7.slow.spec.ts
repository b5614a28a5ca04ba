import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Chat } from '@ai-sdk/react';
import * as ai from 'ai';
import * as ours from 'nest-a2a/ai';
import * as chat from 'nest-a2a/ai/chat';
import { describeChat } from './suite.js';

describeChat({ version: 7, ai, ours, chat, Chat, createOpenAICompatible });
