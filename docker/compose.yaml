# One service on SQLite. See docs/operations.md.
name: eigengate

services:
  eigengate:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      # The port is published on loopback alone.
      EIGENGATE_ALLOW_PLAIN_HTTP: "true"
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 35s

volumes:
  data:
