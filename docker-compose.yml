# Classmark as separate services. docs/production.md explains the settings. To begin:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env && docker compose up --detach --build
# The first password of `admin` is in `docker compose logs web`.
name: classmark

x-classmark: &classmark
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - data:/data # originals, models and the generated secret key
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  # These win over env_file, so each gives way to .env by itself.
  environment:
    DATABASE_URL: ${DATABASE_URL:-postgresql://classmark@postgres:5432/classmark}
    PGPASSWORD: ${PGPASSWORD:-${POSTGRES_PASSWORD:?Put a long random POSTGRES_PASSWORD in a file named .env}}
    CELERY_BROKER_URL: ${CELERY_BROKER_URL-redis://redis:6379/0}
    # The port is published on the host's loopback only, so whatever connects is the host's own proxy.
    CLASSMARK_TRUSTED_PROXY: ${CLASSMARK_TRUSTED_PROXY-*}
    CLASSMARK_HOME: /data # all but this one: a data folder outside the volume would be lost with its container
  env_file:
    - { path: .env, required: false } # CLASSMARK_URL, the S3 and OIDC settings, the limits

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    # Statements and error details quote documents, and must stay out of the log.
    command: [postgres, -c, max_connections=300, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: classmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a long random POSTGRES_PASSWORD in a file named .env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, classmark]
      interval: 5s
      start_period: 30s

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""] # a message only says that there is work, so none needs keeping
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  web:
    <<: *classmark
    command: [web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]

  # More of these: docker compose up --detach --scale filing=4
  filing:
    <<: *classmark
    command: [worker, uploads, filing, keywords, --workers, "1"]
    healthcheck:
      <<: *check
      test: [CMD, classmark, health, --here, uploads, filing, keywords]

  training:
    <<: *classmark
    command: [worker, training, jobs]
    healthcheck:
      <<: *check
      test: [CMD, classmark, health, --here, training, jobs]

  schedule:
    <<: *classmark
    command: [schedule]
    healthcheck:
      <<: *check
      test: [CMD, classmark, health, --here, schedule]

volumes:
  data:
  postgres:
