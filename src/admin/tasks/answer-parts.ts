import { BadRequestException } from '@nestjs/common';
import { parseJson } from '../../protocol/json.js';
import type { Part } from '../../protocol/model.js';
import type { AnswerBody } from '../requests/requests.dto.js';

/**
 * The parts of an operator's answer. A skill would read the text `1.10` as the JSON number 1.1. So
 * a `literal` text is also sent as a data part, which a skill reads first. The text part stays, for
 * a remote agent that reads only text.
 */
export function partsOf({ data, text, literal }: AnswerBody): Part[] {
  if ((data === undefined) === (text === undefined)) {
    throw new BadRequestException(['an answer must have either data or text']);
  }
  if (text === undefined) return [{ data }];
  return literal && parseJson(text) !== undefined ? [{ text }, { data: text }] : [{ text }];
}
