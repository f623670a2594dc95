name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: windows-latest, name: windows-x86_64, ending: .exe }
          - { os: macos-latest, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && cargo build --release --locked
      - run: target/release/emberscope check preset:fire
      - run: |
          mkdir emberscope
          cp -r target/release/emberscope${{ matrix.ending }} README.md LICENSE-* docs assets/desktop/* emberscope
          tar czf emberscope-${{ matrix.name }}.tar.gz emberscope
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.name }}", path: "*.tar.gz" }
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" *.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
