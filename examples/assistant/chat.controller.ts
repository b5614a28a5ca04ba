import { fileURLToPath } from 'node:url';
import { Controller, Get, Header } from '@nestjs/common';
import { build } from 'esbuild';
import { PAGE } from './page/html.js';

/** Serves the assistant's chat page. The page itself needs no route: it speaks A2A to the agent. */
@Controller()
export class ChatController {
  private script: Promise<string> | undefined;

  @Get('chat')
  page(): string {
    return PAGE;
  }

  @Get('chat.js')
  @Header('Content-Type', 'text/javascript')
  bundle(): Promise<string> {
    return (this.script ??= bundlePage());
  }
}

/** A real app has a build of its own for this. The demo runs `useChat` on Preact, as its console does. */
async function bundlePage(): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL('page', import.meta.url)),
    entryPoints: ['main.js'],
    alias: { react: 'preact/compat' },
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  return outputFiles[0]?.text ?? '';
}
