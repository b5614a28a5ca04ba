# The demo, for docker-compose.yml.
FROM node:24-slim
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN node node_modules/typescript-7/bin/tsc --noCheck --declaration false \
  && node scripts/generate.mjs dist
USER node
CMD ["node", "dist/examples/main.js"]
