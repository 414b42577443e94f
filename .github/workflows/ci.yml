name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  installs:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: make test-installs

  stack:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      NEWS_TOOLS_PROVIDERS: demo
      NEWS_GATEWAY_KEYS: ci:a-key-for-this-job-only
    steps:
      - uses: actions/checkout@v5
      - name: Build the image and start the stack
        run: make up
      - name: Ask a question
        run: .ci/ask http://127.0.0.1:8080 "${NEWS_GATEWAY_KEYS#*:}"
      - name: Replace both replicas, and ask again through the same gateway
        run: |
          docker compose up --detach --no-deps --force-recreate --wait agent-1 agent-2
          .ci/ask http://127.0.0.1:8080 "${NEWS_GATEWAY_KEYS#*:}"
      - name: Build and run the sign-in image
        run: docker compose run --build --rm sign-in --version
      - if: failure()
        run: docker compose logs
