name: Publish to npm

# A version on npm cannot be replaced, so this waits until a person has published the draft.
on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      - run: gh release download "$GITHUB_REF_NAME" --pattern '*.tgz'
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
      - name: Publish the platforms' packages, and then the launcher that depends on them
        run: |
          version=${GITHUB_REF_NAME#v}
          case $version in *-*) tag=next ;; *) tag=latest ;; esac
          for tarball in ./pwproxy-{linux,darwin,win32}-*.tgz "./pwproxy-$version.tgz"; do
            name=$(tar -xOzf "$tarball" package/package.json | jq -r .name)
            # A run that failed halfway can be repeated.
            [ -z "$(npm view "$name@$version" version 2>/dev/null)" ] || continue
            npm publish "$tarball" --access public --provenance --tag "$tag"
          done
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
