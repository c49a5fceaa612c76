# PostgreSQL, a receiver of webhooks, and workers. See docs/docker.md.
name: forgegate

x-app: &app
  build: .
  restart: unless-stopped
  # A process hands its runs back within about 15 s of SIGTERM.
  stop_grace_period: 30s
  cap_drop: [ALL]
  depends_on:
    postgres:
      condition: service_healthy

x-settings: &settings
  DATABASE_URL: postgres://forgegate:${POSTGRES_PASSWORD:?Set it in .env}@postgres/forgegate

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: forgegate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=forgegate]
      interval: 5s
      retries: 12

  # It faces the internet and runs no repository's code, so it keeps Docker's confinement and gets no model key.
  receiver:
    <<: *app
    command: [serve, --no-worker]
    environment:
      <<: *settings
      APP_ID: ${APP_ID:?Set it in .env}
      PRIVATE_KEY: ${PRIVATE_KEY:?Set it in .env}
      WEBHOOK_SECRET: ${WEBHOOK_SECRET:?Set it in .env}
      FORGEGATE_METRICS_TOKEN: ${FORGEGATE_METRICS_TOKEN:-}
      GITHUB_API_URL: ${GITHUB_API_URL:-}
      # For Mission Control, which also shows the budgets and serves only the allowed accounts.
      GITHUB_CLIENT_ID: ${GITHUB_CLIENT_ID:-}
      GITHUB_CLIENT_SECRET: ${GITHUB_CLIENT_SECRET:-}
      FORGEGATE_PUBLIC_URL: ${FORGEGATE_PUBLIC_URL:-}
      FORGEGATE_ADMINS: ${FORGEGATE_ADMINS:-}
      FORGEGATE_PROXIES: ${FORGEGATE_PROXIES:-1}
      FORGEGATE_MAX_STREAMS: ${FORGEGATE_MAX_STREAMS:-}
      FORGEGATE_WEB: ${FORGEGATE_WEB:-}
      FORGEGATE_BUDGET: ${FORGEGATE_BUDGET:-}
      FORGEGATE_ALLOWED_ACCOUNTS: ${FORGEGATE_ALLOWED_ACCOUNTS:-}
    ports:
      - 127.0.0.1:${RECEIVER_PORTS:-3000}:3000
    security_opt:
      - no-new-privileges:true

  worker:
    <<: *app
    command: [worker]
    env_file: .env
    environment: *settings
    deploy:
      replicas: 2
    # The sandbox caps neither.
    mem_limit: 8g
    pids_limit: 4096
    security_opt:
      - no-new-privileges:true
      # Bubblewrap makes namespaces, mounts file systems in them, and mounts a new /proc. Docker forbids each.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined

volumes:
  database:
