import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';
import { bindAddress, port, prefix } from './settings.js';
import { welcome } from './welcome.js';

const app = await NestFactory.create(AppModule);
app.setGlobalPrefix(prefix);
app.enableShutdownHooks(['SIGINT', 'SIGTERM'], { useProcessExit: true });
await app.listen(port, bindAddress);
console.log(await welcome());
