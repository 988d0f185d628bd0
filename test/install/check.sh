#!/usr/bin/env bash
# Installs the package into empty folders outside the checkout, from a tarball and from a git URL, and uses it there.
# The git route installs the last commit. Usage: check.sh [tarball] [git]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

source_of() {
  case $1 in
    tarball) (cd "$root" && npm pack --silent --pack-destination "$scratch" >&2) && echo "$scratch"/streamfit-*.tgz ;;
    git) echo "git+file://$root" ;;
    *) echo "unknown route: $1" >&2 && return 2 ;;
  esac
}

[ $# -gt 0 ] || set -- tarball git
for route; do
  source=$(source_of "$route")
  mkdir "$scratch/$route" && cd "$scratch/$route"
  echo '{ "private": true, "type": "module" }' > package.json
  npm install --no-audit --no-fund --loglevel=error "$source"

  streamfit=node_modules/.bin/streamfit
  [ "$($streamfit --version)" = "$(node -p 'require("streamfit/package.json").version')" ]
  $streamfit run shrink-by-friday > verdict.txt
  grep -q '^MISSED' verdict.txt
  [ -s out/shrink-by-friday/report.html ]
  # Enough runs to start a worker thread.
  $streamfit run shrink-by-friday --runs 12 --workers 2 > /dev/null
  node -e 'require("streamfit/scenario.schema.json").properties.streams.type'

  cp "$root/test/install/use.ts" .
  "$root/node_modules/.bin/tsc" --strict --module nodenext --target es2023 use.ts
  node use.js
  echo "ok: installed from the $route"
done
