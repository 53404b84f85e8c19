#!/bin/sh
# Builds one archive for each platform, and their checksums. Run it through `make dist`.
# usage: dist.sh DIRECTORY VERSION OS/ARCH...
set -eu

mkdir -p "$1"
out=$(cd "$1" && pwd)
version=${2#v}
shift 2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

archives=
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  name=audit_${version}_${os}_$arch
  mkdir "$stage/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X github.com/manifest-audit/audit/internal/cli.release=$version" -o "$stage/$name/" ./cmd/audit
  for extra in README.md LICENSE docs; do
    if [ -e "$extra" ]; then cp -R "$extra" "$stage/$name/"; fi
  done
  if [ "$os" = windows ]; then
    archive=$name.zip
    (cd "$stage" && zip -qrX "$archive" "$name")
  else
    archive=$name.tar.gz
    COPYFILE_DISABLE=1 tar -C "$stage" -czf "$stage/$archive" "$name"
  fi
  mv "$stage/$archive" "$out/"
  rm -r "${stage:?}/$name"
  archives="$archives $archive"
  echo "$out/$archive"
done

cd "$out"
if command -v sha256sum >/dev/null; then sum=sha256sum; else sum='shasum -a 256'; fi
# shellcheck disable=SC2086 # The names hold no spaces.
$sum $archives >checksums.txt
