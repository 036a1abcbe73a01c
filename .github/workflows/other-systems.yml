name: Other systems

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the fixtures' line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint constraints.txt --editable ".[dev]"
      - name: Run the tests of `make quick`
        env:
          PYTHONUTF8: "1"
        # Without CI, a test skips for want of a program such as PostgreSQL.
        run: |
          unset CI
          python -m pytest --numprocesses auto -p tests.quick tests/{adopt,plans,questions,conflicts,formats,binding,service,compatibility}
