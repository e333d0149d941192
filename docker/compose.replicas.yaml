# Three replicas on PostgreSQL, behind HAProxy. See docs/operations.md.
name: eigengate-replicas

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: eigengate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it, in letters and digits since it goes into a URL}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that initialises the database answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=eigengate]
      interval: 2s
      retries: 30
    restart: unless-stopped

  eigengate:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    deploy:
      replicas: 3
    environment:
      EIGENGATE_DATABASE_URL: postgres://eigengate:${POSTGRES_PASSWORD}@database/eigengate
      EIGENGATE_ADMIN_KEY: ${EIGENGATE_ADMIN_KEY:?set it, to 16 characters or more}
      # Only the balancer is published, and on loopback alone.
      EIGENGATE_ALLOW_PLAIN_HTTP: "true"
    depends_on:
      database:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 35s

  balancer:
    image: haproxy:3.2
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    depends_on:
      eigengate:
        condition: service_healthy
    restart: unless-stopped

volumes:
  database:
