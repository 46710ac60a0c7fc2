name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  # The oldest that host/Cargo.toml allows. A newer clippy would add warnings of its own.
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          --component clippy,rustfmt --target wasm32-unknown-unknown
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/pwproxy-dev
            ~/.cargo/registry
            ~/.npm
          key: linux-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('**/Cargo.lock', '**/package-lock.json', '**/requirements.txt') }}
          restore-keys: linux-${{ env.RUSTUP_TOOLCHAIN }}-
      - name: Allow the user namespaces that Chromium's sandbox needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  desktop:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - name: Check out as Git for Windows does
        run: git config --global core.autocrlf true
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - uses: actions/cache@v4
        with:
          path: |
            target
            ~/.cargo/registry
          key: ${{ matrix.runner }}-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock') }}
          restore-keys: ${{ matrix.runner }}-${{ env.RUSTUP_TOOLCHAIN }}-
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo run --locked -- demo --headless
      - run: scripts/test-portable

  # As from a copy that lost .gitattributes, or an editor that writes CRLF.
  crlf:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Allow the user namespaces that Chromium's sandbox needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Give every text file that goes into the binary CRLF line ends
        run: git grep -Ilz '' host plugins/sdk wit | xargs -0 sed -i 's/$/\r/'
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - run: cargo test --locked --test integration -- commands_and_flags the_demo http::inspector desktop::a_killed
