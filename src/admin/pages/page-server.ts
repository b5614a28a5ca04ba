import { Injectable, NotFoundException } from '@nestjs/common';
import { reply } from '../../http/reply.js';
import { rawRequest, type HttpRequest, type HttpResponse } from '../../lib/http-request.js';
import type { FILES } from './bundle.js';
import { SignInProvider, type SignInSettings } from './sign-in-provider.js';

export interface WebPage {
  /** Its bundle's name, and the last segment of its address. */
  name: keyof typeof FILES;
  title: string;
  /** What its script reads from `<meta>` tags, by their names. */
  settings?: Record<string, object>;
}

const MEDIA_TYPES = new Map([
  ['app.js', 'text/javascript'],
  ['style.css', 'text/css'],
  ['icon.svg', 'image/svg+xml'],
]);

/** Serves the console and the approver's page. Their files hold no data, so they need no token. */
@Injectable()
export class PageServer {
  constructor(private readonly signIn: SignInProvider) {}

  /** The handler of both the page's routes, `<name>` and `<name>/:file`. */
  async serve(page: WebPage, request: HttpRequest, response: HttpResponse): Promise<void> {
    const { file } = request.params;
    if (!file || file === 'index.html') {
      const isInFolder = file || /^[^?]*\/(\?|$)/.test(rawRequest(request).url ?? '');
      const signIn = await this.signIn.settings();
      const html = pageHtml(page, isInFolder ? './' : `${page.name}/`, signIn);
      return reply(response, 200, headersOf('text/html', signIn), html);
    }
    const type = MEDIA_TYPES.get(file);
    if (!type) throw new NotFoundException('The page has no such file.');
    // Loaded late, so that an app whose pages nobody opens does not hold them in memory.
    const bundle = await import('./bundle.js');
    reply(response, 200, headersOf(type), bundle.FILES[page.name][file]);
  }
}

function headersOf(type: string, signIn?: SignInSettings): Record<string, string> {
  const provider = signIn?.server ? ` ${new URL(signIn.server.token_endpoint).origin}` : '';
  return {
    'Content-Type': `${type}; charset=utf-8`,
    // With Trusted Types and no policy, the browser refuses to parse any string as HTML.
    'Content-Security-Policy':
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
      `connect-src 'self'${provider}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; ` +
      "require-trusted-types-for 'script'; trusted-types 'none'",
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'no-referrer',
    'Cache-Control': 'no-cache',
  };
}

/** `folder` leads from the page's address to its files. It is relative, so any prefix works. */
function pageHtml({ title, settings }: WebPage, folder: string, signIn?: SignInSettings): string {
  const tags = Object.entries({ ...settings, ...(signIn && { 'sign-in': signIn }) }).map(
    ([name, value]) =>
      `<meta name="${name}" content="${encodeURIComponent(JSON.stringify(value))}">`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${tags.join('\n')}
<title>${title}</title>
<link rel="icon" href="${folder}icon.svg">
<link rel="stylesheet" href="${folder}style.css">
<script type="module" src="${folder}app.js"></script>
</head>
<body><noscript>This page needs JavaScript.</noscript><div id="app"></div></body>
</html>
`;
}
