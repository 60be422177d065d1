name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup default 1.95
      - name: The tag is the crate's version
        run: test "v$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')" = "$GITHUB_REF_NAME"
      - run: sudo apt-get update && sudo apt-get install --yes tesseract-ocr
      - run: cargo test --locked -- --include-ignored

  build:
    needs: check
    strategy:
      matrix:
        include:
          - { target: aarch64-apple-darwin, os: macos-latest, native: true }
          - { target: x86_64-apple-darwin, os: macos-latest, native: false }
          # The container sets the oldest glibc that the binary runs with, whatever the runner has.
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-latest, native: true, container: "buildpack-deps:jammy" }
          - { target: x86_64-pc-windows-msvc, os: windows-latest, native: true }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v7
      - name: The container gets what the runners have
        if: matrix.container
        run: |
          apt-get update && apt-get install --yes python-is-python3
          curl --proto '=https' --fail --silent https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - uses: actions/setup-python@v7
        if: ${{ !matrix.container }}
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: rustup default 1.95 && rustup target add ${{ matrix.target }}
      - run: python scripts/package --target ${{ matrix.target }}
      - name: The binary needs no glibc after 2.35
        if: matrix.container
        run: |
          needed=$(objdump -T target/${{ matrix.target }}/dist/pico-ai-bridge | grep -o 'GLIBC_[0-9.]*')
          test "$(printf '%s\nGLIBC_2.35\n' "$needed" | sort -V | tail -n 1)" = GLIBC_2.35
      - name: The archives start
        if: matrix.native
        working-directory: tests/interop
        env:
          PYTHON: python
          BRIDGE_BINARY: ${{ github.workspace }}/target/${{ matrix.target }}/dist/pico-ai-bridge
        run: npm ci --ignore-scripts && node --test archives.test.js
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: The entry for the MCP registry fits its schema
        run: |
          scripts/server-json "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" dist/*.mcpb >dist/server.json
          pipx run check-jsonschema --schemafile "$(jq -r '.["$schema"]' dist/server.json)" dist/server.json
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
