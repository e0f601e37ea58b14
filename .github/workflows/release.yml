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
  # The C library for each runtime of .NET and Unity, in a folder with that runtime's identifier.
  native:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, runtime: linux-x64, targets: x86_64-unknown-linux-gnu, file: libbaler_c.so, container: "rust:1.95-bookworm" }
          - { os: windows-latest, runtime: win-x64, targets: x86_64-pc-windows-msvc, file: baler_c.dll }
          - { os: macos-latest, runtime: osx, targets: aarch64-apple-darwin x86_64-apple-darwin, file: libbaler_c.dylib }
          - { os: macos-latest, runtime: ios-arm64, targets: aarch64-apple-ios, file: libbaler_c.a }
          - { os: ubuntu-latest, runtime: android-arm64, targets: aarch64-linux-android, file: libbaler_c.so, clang: aarch64-linux-android }
          - { os: ubuntu-latest, runtime: android-arm, targets: armv7-linux-androideabi, file: libbaler_c.so, clang: armv7a-linux-androideabi }
          - { os: ubuntu-latest, runtime: android-x64, targets: x86_64-linux-android, file: libbaler_c.so, clang: x86_64-linux-android }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      IPHONEOS_DEPLOYMENT_TARGET: "12.0"
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95 && rustup target add ${{ matrix.targets }}
      # Players may lack Visual C++'s runtime.
      - if: runner.os == 'Windows'
        run: echo "RUSTFLAGS=-Ctarget-feature=+crt-static" >>"$GITHUB_ENV"
      # Google Play asks for pages of 16 KiB.
      - if: matrix.clang
        run: |
          ndk=$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin
          {
            echo "TARGET_CC=$ndk/${{ matrix.clang }}22-clang"
            echo "TARGET_AR=$ndk/llvm-ar"
            echo "RUSTFLAGS=-Clinker=$ndk/${{ matrix.clang }}22-clang -Clink-arg=-Wl,-z,max-page-size=16384"
          } >>"$GITHUB_ENV"
      - run: |
          read -ra targets <<<"${{ matrix.targets }}"
          cargo build --locked --release -p baler-c "${targets[@]/#/--target=}"
          mkdir -p native/${{ matrix.runtime }}
          if [ ${#targets[@]} -gt 1 ]; then
            lipo -create target/*/release/${{ matrix.file }} -output native/${{ matrix.runtime }}/${{ matrix.file }}
          else
            cp target/*/release/${{ matrix.file }} native/${{ matrix.runtime }}
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.runtime }}
          path: native
          if-no-files-found: error
  dotnet:
    needs: native
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - uses: actions/download-artifact@v5
        with:
          pattern: native-*
          merge-multiple: true
          path: native
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: python3 -B .ci/notices.py baler-c >native/THIRD-PARTY.txt && bindings/dotnet/pack native dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-dotnet
          path: dist/*
  draft:
    if: github.ref_type == 'tag'
    needs: [package, web, dotnet]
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
