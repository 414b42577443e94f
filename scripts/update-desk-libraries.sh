#!/bin/sh
# Copies the desk's libraries, unchanged, at the versions in news_agent/desk/vendor/package.json.
set -eu
vendor=$(cd "$(dirname "$0")/../news_agent/desk/vendor" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp "$vendor/package.json" "$work"
npm install --prefix "$work" --ignore-scripts --no-package-lock --no-audit --no-fund
find "$vendor" -mindepth 1 ! -path "$vendor/package.json" -delete

# take FOLDER PACKAGE FILE...
take() {
    to=$vendor/$1 from=$work/node_modules/$2
    shift 2
    mkdir -p "$to"
    (cd "$from" && cp "$@" "$to")
}

take preact preact LICENSE dist/preact.mjs hooks/dist/hooks.mjs
take htm htm LICENSE dist/htm.mjs
take markdown-it markdown-it LICENSE dist/browser/markdown-it.esm.min.mjs
for bundled in entities linkify-it mdurl punycode.js uc.micro; do
    cp "$work/node_modules/$bundled"/LICENSE* "$vendor/markdown-it/LICENSE.$bundled.txt"
done
take diff diff LICENSE
take diff/diff diff libesm/diff/array.js libesm/diff/base.js
take diff/util diff libesm/util/yield.js
take inter @fontsource-variable/inter LICENSE \
    files/inter-latin-wght-normal.woff2 files/inter-latin-ext-wght-normal.woff2
take source-serif-4 @fontsource-variable/source-serif-4 LICENSE \
    files/source-serif-4-latin-wght-normal.woff2 files/source-serif-4-latin-ext-wght-normal.woff2 \
    files/source-serif-4-latin-wght-italic.woff2 files/source-serif-4-latin-ext-wght-italic.woff2
