name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  notices:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          licences/notices NOTICES.txt
      - uses: actions/upload-artifact@v4
        with:
          name: notices
          path: NOTICES.txt

  build:
    needs: notices
    strategy:
      matrix:
        # Linux binaries need the builder's glibc or a later one, so they are built in an old container.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, container: "buildpack-deps:jammy" }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, container: "buildpack-deps:jammy" }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: notices
      - name: Install rustup
        if: matrix.container
        run: |
          curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - name: Build
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
          cargo build --release --locked --target "$TARGET" --bin eigengate
      - name: Check the version, and run the demo
        run: |
          test "$("target/$TARGET/release/eigengate" --version)" = "eigengate ${GITHUB_REF_NAME#v}"
          "target/$TARGET/release/eigengate" demo
      - name: Pack
        run: |
          name=eigengate-$GITHUB_REF_NAME-$TARGET
          mkdir dist "$name"
          cp -r README.md CHANGELOG.md LICENSE* NOTICES.txt docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/eigengate.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/eigengate" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  image:
    needs: build
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, architecture: amd64 }
          - { runner: ubuntu-24.04-arm, architecture: arm64 }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      ARCHITECTURE: ${{ matrix.architecture }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build, run the demo, and push
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCHITECTURE
          docker build --file docker/Dockerfile --tag "$image" .
          docker run --rm "$image" demo
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$image"

  publish:
    needs: [build, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: archive-*
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          version=${GITHUB_REF_NAME#v}
          tags=(--tag "$image:$version")
          [ "$IS_PRERELEASE" = true ] || tags+=(--tag "$image:latest")
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx imagetools create "${tags[@]}" "$image:$version-amd64" "$image:$version-arm64"
          sha256sum eigengate-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$IS_PRERELEASE" eigengate-* SHA256SUMS
