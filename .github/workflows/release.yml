name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  for-games:
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest]
        include:
          - os: ubuntu-latest
            container: rust:1.95-bookworm
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --release -p baler-godot && cargo build --locked --profile launcher -p baler-launcher
      - run: |
          mkdir for-games
          find target/release target/launcher -maxdepth 1 \( -name '*baler_godot.so' -o -name baler_godot.dll -o -name baler-launcher \
            -o -name baler-launcher.exe \) -exec cp {} for-games \;
      - uses: actions/upload-artifact@v4
        with:
          name: for-games-${{ matrix.os }}
          path: for-games/*
          if-no-files-found: error
  package:
    needs: for-games
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        include:
          # A program needs a glibc as new as the one it was built with, so Linux builds in an older system.
          - os: ubuntu-latest
            container: rust:1.95-bookworm
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'Linux'
        run: apt-get update && apt-get install -y cmake python3 && git config --global safe.directory "$PWD"
      - uses: actions/download-artifact@v5
        with:
          pattern: for-games-*
          merge-multiple: true
          path: others
      - run: .ci/package dist others
      - if: runner.os == 'Linux'
        run: |
          cargo package --locked --no-verify -p baler-common -p baler-delta -p baler-manifest -p baler-loader -p baler-cookers -p baler -p baler-kit \
            -p baler-bevy -p baler-c -p baler-godot -p baler-launcher
          cp target/package/*.crate dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.os }}
          path: dist/*
  web:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component rust-src && rustup default 1.95
      - run: .ci/web && mkdir dist && npm pack ./bindings/web --pack-destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-web
          path: dist/*
  draft:
    if: github.ref_type == 'tag'
    needs: [package, web]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." ./*
        env:
          GH_TOKEN: ${{ github.token }}
