# Seamline on PostgreSQL and Redis. Put POSTGRES_PASSWORD and any SEAMLINE_* settings in a file
# named .env beside this one: see docs/production.md.
name: seamline

x-seamline: &seamline
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    SEAMLINE_DATA_DIR: /data
    DATABASE_URL: postgresql://seamline@db:5432/seamline
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put a long random POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *seamline
    command: seamline migrate --no-input
    restart: "no"
    depends_on:
      db:
        condition: service_healthy

  web:
    <<: *seamline
    # With threads, gunicorn lets a long upload or export take the time that it needs.
    command: gunicorn seamline.wsgi --bind 0.0.0.0:8000
      --worker-class gthread --workers 2 --threads 12 --keep-alive 75
    ports:
      - ${SEAMLINE_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import Request, urlopen;
          urlopen(Request("http://127.0.0.1:8000/login/", headers={"X-Forwarded-Proto":"https"}))
      interval: 30s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *seamline
    command: seamline worker
    deploy:
      replicas: ${SEAMLINE_WORKERS:-2}
    healthcheck:
      test: [CMD, seamline, status, --worker]
      interval: 60s
      timeout: 30s
      start_period: 30s

  watch:
    <<: *seamline
    profiles: [watch]
    command: seamline watch /watch
    volumes:
      - data:/data
      - ${SEAMLINE_WATCH_FOLDER:-./watch}:/watch:ro

  db:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: seamline
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it sets itself up, it already answers on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, seamline]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes workers. What waits is in the database, so nothing here needs a disk.
    command: [redis-server, --port, "6379", --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s
      retries: 12

volumes:
  data:
  database:
