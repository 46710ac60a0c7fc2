# From the repository's root: docker build -f deploy/Dockerfile -t pwproxy-agent .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY host host
COPY wit wit
COPY plugins plugins
COPY tests/main.rs tests/main.rs
RUN cargo build --release --locked

FROM node:22-bookworm-slim
# Debian keeps only the latest build of each, so a pin would soon fail.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation tini \
  && rm -rf /var/lib/apt/lists/*
# Installed here, so that a start needs no registry.
RUN npm install --global --ignore-scripts @playwright/mcp@0.0.86 @playwright/cli@0.1.22 \
  && npm cache clean --force
COPY --from=build /source/target/release/pwproxy /usr/local/bin/pwproxy
ENV PLAYWRIGHT_MCP_CLI_PATH=/usr/local/lib/node_modules/@playwright/mcp/cli.js

# On Foundry, no other folder can be written to.
RUN install -d -o 1000 -g 1000 -m 700 /home/session
ENV HOME=/home/session TMPDIR=/home/session

# The image's own user, `node`.
USER 1000:1000
WORKDIR /home/session
EXPOSE 8088
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:' + (process.env.PORT || 8088) + '/readiness').then((r) => process.exit(r.ok ? 0 : 1))"]
# tini reaps the processes that a browser leaves.
ENTRYPOINT ["tini", "--", "pwproxy"]
# Chromium's sandbox needs user namespaces, which containers are not given by default.
CMD ["agent", "--host", "0.0.0.0", "--no-sandbox"]
