name: Audit

# An advisory can appear without a commit, so this also runs each week.
on:
  schedule:
    - cron: "17 5 * * 1"
  pull_request:
    paths: ["**/Cargo.lock", "**/package-lock.json", deny.toml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/audit --advisories
