# Two replicas of the demo on one Postgres: pause a task on port 3001, and answer it on 3002.
name: nest-a2a

x-replica: &replica
  build: .
  # Longer than `runs.shutdownGraceMs`, so that a replica can hand its runs over.
  stop_grace_period: 20s
  depends_on:
    postgres: { condition: service_healthy }

x-environment: &environment
  BIND_ADDRESS: 0.0.0.0
  DATABASE_URL: postgres://demo:demo@postgres/demo
  DEMO_SECRET: ${DEMO_SECRET:-a secret for this demo and nothing else}

services:
  postgres:
    image: postgres:17
    environment: { POSTGRES_USER: demo, POSTGRES_PASSWORD: demo }
    volumes: ['tasks:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, since the image first runs a temporary server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=demo]
      interval: 1s
      retries: 60

  replica-1:
    <<: *replica
    environment: { <<: *environment, PORT: 3001 }
    ports: ['127.0.0.1:3001:3001']

  replica-2:
    <<: *replica
    environment: { <<: *environment, PORT: 3002 }
    ports: ['127.0.0.1:3002:3002']

volumes:
  tasks:
