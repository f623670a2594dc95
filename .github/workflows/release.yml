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
          - { os: ubuntu-22.04, system: linux }
          - { os: windows-latest, system: windows }
          - { os: macos-latest, system: macos }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - if: matrix.system == 'windows'
        run: |
          gh release download v1.8.2502 --repo microsoft/DirectXShaderCompiler --pattern 'dxc_*.zip' --output dxc.zip
          7z x -otarget/dxc dxc.zip
        env:
          GH_TOKEN: ${{ github.token }}
      - run: DXC=target/dxc scripts/release ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.system }}", path: target/dist/emberscope-* }
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" emberscope-*
        env:
          GH_TOKEN: ${{ github.token }}
