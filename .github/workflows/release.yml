# Builds the packages for a tag such as v0.2.0, and attaches them to a draft release.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu with WebKitGTK 4.1, because a package needs the C library that built it or a later one.
          - { os: ubuntu-22.04, kinds: deb appimage }
          - { os: macos-latest, kinds: dmg }
          - { os: windows-latest, kinds: nsis }
    runs-on: ${{ matrix.os }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - name: Check that the tag is the version in Cargo.toml
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - run: rustup default stable && rustup update --no-self-update stable
      - name: Install what an AppImage needs
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y librsvg2-dev patchelf xdg-utils
      - run: scripts/package ${{ matrix.kinds }}
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.os }}", path: dist, if-no-files-found: error }
  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: sha256sum -- * > "$RUNNER_TEMP/SHA256SUMS"
      - run: gh release create "$GITHUB_REF_NAME" --draft --title "Rehearsal $GITHUB_REF_NAME" --notes "" ./* "$RUNNER_TEMP/SHA256SUMS"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
