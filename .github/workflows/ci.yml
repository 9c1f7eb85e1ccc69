# Runs the same script that a contributor runs. It installs the packages that it needs.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    # Warnings are errors, so the compilers are those of one fixed release.
    container:
      image: debian:12
      # The sanitizers turn off address randomisation, which Docker's default profile forbids.
      options: --init --shm-size=1g --security-opt seccomp=unconfined
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
