import { Body, Controller, HttpCode, Post, ValidationPipe } from '@nestjs/common';
import { IsString } from 'class-validator';
import { Letters } from './letters.js';

class Template {
  @IsString() text!: string;
}

/** Stands in for a deploy: it changes this replica's template, so you can break it and mend it. */
@Controller('letters')
export class LettersController {
  constructor(private readonly letters: Letters) {}

  @Post('template')
  @HttpCode(204)
  change(@Body(new ValidationPipe()) { text }: Template): void {
    this.letters.template = text;
  }
}
