name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Set up the peers' Python
        id: peer-python
        uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          update-environment: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - if: runner.os == 'Linux'
        run: make lint
      - run: make test
        env:
          WORDSTITCH_PEER_PYTHON: ${{ steps.peer-python.outputs.python-path }}
