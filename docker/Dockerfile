# From the repository's root: docker build -f docker/Dockerfile -t eigengate .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --bin eigengate && cp target/release/eigengate /eigengate
RUN --mount=type=cache,target=/usr/local/cargo/registry licences/notices /NOTICES.txt

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates ffmpeg && rm -rf /var/lib/apt/lists/*
RUN install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /eigengate /usr/local/bin/eigengate
COPY --from=build /NOTICES.txt /source/LICENSE-* /usr/share/doc/eigengate/
USER 10001:10001
WORKDIR /data
VOLUME /data
# Whoever runs the image chooses between TLS and EIGENGATE_ALLOW_PLAIN_HTTP.
ENV EIGENGATE_DATA=/data EIGENGATE_MODELS=/data/models EIGENGATE_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["eigengate", "ready"]
ENTRYPOINT ["eigengate"]
CMD ["serve"]
