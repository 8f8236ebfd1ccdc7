# One teacher with its ledger in SQLite:
#   ARBORACLE_ADMIN_TOKEN=... docker compose -f deploy/compose.yaml up -d

services:
  teacher:
    image: ${ARBORACLE_IMAGE:-arboracle}
    build: { context: .., dockerfile: deploy/Dockerfile }
    environment:
      ARBORACLE_ADMIN_TOKEN: ${ARBORACLE_ADMIN_TOKEN:?choose a long random admin token}
    ports: ["${ARBORACLE_PUBLISH:-127.0.0.1:50051}:50051"]
    volumes: ["ledger:/data"]
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  ledger:
