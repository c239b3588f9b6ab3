name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # What a student does: install, get the notebooks, check one, and use the library.
  student:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install .
      - name: Use the course from an empty folder
        run: |
          cd "$(mktemp -d)"
          python -I "$GITHUB_WORKSPACE/tests/installed.py"
          python -I -m doctest "$GITHUB_WORKSPACE/README.md"
      - name: Collect all the tests, and run the quick ones
        run: |
          python -m pip install --requirement requirements.txt
          python -m pytest --collect-only --quiet
          python -m pytest --quick --numprocesses auto

  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make lint
      - run: .ci/try-wheels
      - run: make test
