# docker compose up --scale worker=4
# docker compose exec api cat /data/api-key
name: lipspot

x-lipspot: &lipspot
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env # Any LIPSPOT_ setting, such as a key of your own.
      required: false
  environment:
    LIPSPOT_DATABASE_URL: postgresql://lipspot@/lipspot?host=/run/postgresql
    LIPSPOT_API_KEY: ${LIPSPOT_API_KEY:-}
  volumes:
    - data:/data
    - postgres-socket:/run/postgresql
  depends_on:
    postgres:
      condition: service_healthy

services:
  api:
    <<: *lipspot
    command: [serve, --host, 0.0.0.0, --workers, "0"]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *lipspot
    command: [worker]
    deploy:
      replicas: 2
    healthcheck:
      disable: true # A worker has no port. The API's /readyz counts the live ones.

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    # Reachable only through the socket in a volume of this project, so there is no password to choose or to leak.
    network_mode: none
    environment:
      POSTGRES_USER: lipspot
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/var/run/postgresql
    healthcheck:
      # Over TCP, because the short-lived server that makes a new database listens on the socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lipspot]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
  postgres-socket:
