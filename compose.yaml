# Set POSTGRES_PASSWORD and APP_PASSWORD (`openssl rand -hex 24` makes one), run `docker compose up`,
# and open the link that the deedbook service prints.
services:
  deedbook:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      postgres:
        condition: service_healthy
    ports:
      - 127.0.0.1:3000:3000
    environment:
      DATABASE_URL: postgres://deedbook_app:${APP_PASSWORD:?set APP_PASSWORD}@postgres/deedbook
      DATABASE_OWNER_URL: postgres://deedbook_owner:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@postgres/deedbook
      DEEDBOOK_PUBLIC_URL: ${DEEDBOOK_PUBLIC_URL:-http://localhost:3000}
    volumes:
      - home:/data

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    shm_size: 256mb
    command: -c shared_buffers=512MB -c max_wal_size=2GB -c jit=off -c log_error_verbosity=terse -c log_min_error_statement=panic
    environment:
      POSTGRES_DB: deedbook
      POSTGRES_USER: deedbook_owner
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    configs:
      - source: app-role
        target: /docker-entrypoint-initdb.d/app-role.sql
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username deedbook_owner --dbname deedbook
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data

configs:
  app-role:
    content: create role deedbook_app login password '${APP_PASSWORD:?set APP_PASSWORD}';

volumes:
  home:
  database:
