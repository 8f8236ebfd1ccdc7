# Two teachers that share PostgreSQL, behind a load balancer:
#   ARBORACLE_ADMIN_TOKEN=... POSTGRES_PASSWORD=... docker compose -f deploy/compose.replicas.yaml up -d

x-teacher: &teacher
  image: ${ARBORACLE_IMAGE:-arboracle}
  environment:
    ARBORACLE_ADMIN_TOKEN: ${ARBORACLE_ADMIN_TOKEN:?choose a long random admin token}
    ARBORACLE_DATABASE: postgres://postgres@database/postgres
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
  depends_on:
    database: { condition: service_healthy }
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped

services:
  teacher-1:
    <<: *teacher
    build: { context: .., dockerfile: deploy/Dockerfile }

  teacher-2:
    <<: *teacher
    pull_policy: never

  balancer:
    image: ${HAPROXY_IMAGE:-haproxy:lts}
    ports: ["${ARBORACLE_PUBLISH:-127.0.0.1:50051}:50051"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    depends_on:
      teacher-1: { condition: service_healthy }
      teacher-2: { condition: service_healthy }
    restart: unless-stopped

  database:
    image: ${POSTGRES_IMAGE:-postgres:17}
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 30
    restart: unless-stopped

# Not `ledger`, which compose.yaml has in the same project.
volumes:
  postgres:
