# Builds the three desktop programs and the playground. A tag such as v0.2.0 attaches them to a draft release.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, built: carom, name: carom-linux-x86_64 }
          - { os: macos-latest, built: carom, name: carom-macos-arm64 }
          - { os: windows-latest, built: carom.exe, name: carom.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - name: Check the bits of a run, and that the player is not stale
        run: cargo test --release --locked --test carom -- pinned page::the_built_player
      - run: mkdir out && cp target/release/${{ matrix.built }} out/${{ matrix.name }}
      - if: runner.os == 'Linux'
        run: target/release/carom pack --editor -o out/playground.html
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: out

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: out
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" out/* --draft --repo "$GITHUB_REPOSITORY" --title "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
