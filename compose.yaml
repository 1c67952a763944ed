# Put POSTGRES_PASSWORD and your settings in .env; see docs/deployment.md.
name: tidychat

x-tidychat: &tidychat
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://tidychat:${POSTGRES_PASSWORD:?Set it in .env, in letters and digits}@postgres/tidychat
    REDIS_URL: redis://redis:6379/0
  volumes: [data:/data]

services:
  web:
    <<: *tidychat
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  worker:
    <<: *tidychat
    command: [celery, -A, chatapp, worker]
    healthcheck: { disable: true }
    # The web service migrates the database.
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: tidychat
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing in Redis has to outlive it.
    command: [redis-server, --save, ""]

volumes:
  data:
  postgres:
