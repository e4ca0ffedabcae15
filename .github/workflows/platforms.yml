# Runs the tests on the systems that .ci/run can only emulate or compile for. It has not yet been run.
name: platforms

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: brew install llvm@19 isa-l bdw-gc jansson utf8proc make
      - run: gmake test-host
      - run: gmake test-portable

  windows:
    runs-on: windows-2022
    timeout-minutes: 45
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: MINGW64
          install: make python
          pacboy: gcc gc jansson libutf8proc zlib
      - run: make test-host
      - run: make test-portable
