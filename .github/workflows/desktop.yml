# The tests and the installed program, on real Windows and macOS. `.ci/run` covers Linux.
name: Desktop
on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  desktop:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - run: python run.py bundle
      - if: runner.os == 'Windows'
        run: bundle/try-setup dist/*-Setup.exe "$(cygpath "$LOCALAPPDATA")" "$(cygpath "$APPDATA")"
      - if: runner.os == 'macOS'
        run: .ci/main-job dist/RehabLens/rehablens
      - uses: actions/upload-artifact@v4
        with:
          name: RehabLens-${{ runner.os }}-python-${{ matrix.python }}
          path: |
            dist/*-Setup.exe
            dist/*.tar.gz
      - run: python run.py test
        env:
          # Without a display, Qt on Windows must be told where the fonts are.
          QT_QPA_FONTDIR: ${{ runner.os == 'Windows' && 'C:\Windows\Fonts' || '' }}
