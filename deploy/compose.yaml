# Two replicas on one PostgreSQL. See docs/install.md.
name: saidwho

x-replica: &replica
  build: ..
  # The ports below are published on loopback only. Put a server that ends TLS in front of them.
  command: [serve, --listen, "0.0.0.0:8787", --tls-ends-elsewhere, --allow-host, "one,two", --policy, "pack:support-desk"]
  environment:
    SAIDWHO_DB: postgres://saidwho@db/saidwho?sslmode=disable
    SAIDWHO_KEY: ${SAIDWHO_KEY:?set it to the output of openssl rand -hex 32, and keep it}
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
  depends_on:
    db: {condition: service_healthy}
  read_only: true
  restart: unless-stopped

services:
  one:
    <<: *replica
    ports: ["127.0.0.1:8787:8787"]
  two:
    <<: *replica
    ports: ["127.0.0.1:8788:8787"]
  db:
    image: postgres:17
    environment:
      POSTGRES_USER: saidwho
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, saidwho]
      interval: 2s
      retries: 30
    volumes: ["data:/var/lib/postgresql/data"]
    restart: unless-stopped

volumes:
  data:
