#!/bin/bash
# Prints the bytes that a player downloads between two versions of a project, beside others' patches of sorted tars.
# It needs xdelta3, zstd and Python's hdiffpatch.
#
#   bundler/benches/update_size.sh BALER OLD_PROJECT NEW_PROJECT
set -euo pipefail
baler=$1 old=$2 new=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

release() {
    "$baler" build "$1" -o "$work/out"
    "$baler" publish "$work/out" --to "$work/site" --key "$work/key"
} 2>/dev/null

update() {
    "$baler" update "$work/$1" --into "$work/$2" --public-key "$work/key.pub" --json 2>/dev/null |
        sed -E 's/.*"bytes_downloaded":([0-9]+).*/\1/'
}

# Just the assets, so that both tools carry the same files.
pack() {
    "$baler" extract "$work/out" -o "$work/$1" 2>/dev/null
    tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -C "$work/$1" -cf "$work/$1.tar" .
}

"$baler" keygen -o "$work/key" 2>/dev/null
release "$old"
pack old
update site patched >/dev/null
update site ranged >/dev/null
cp -r "$work/site" "$work/bare"
release "$new"
pack new
"$baler" publish "$work/out" --to "$work/bare" --key "$work/key" --patches 0 2>/dev/null

echo "changed files:       $(diff -rqN "$work/old" "$work/new" | wc -l || true)"
echo "xdelta3 -9:          $(xdelta3 -9 -e -A= -B $((1 << 30)) -c -s "$work/old.tar" "$work/new.tar" | wc -c)"
echo "zstd --patch-from:   $(zstd -q -19 --long=30 -c --patch-from="$work/old.tar" "$work/new.tar" 2>/dev/null | wc -c)"
echo "HDiffPatch:          $(python3 -c '
import sys, hdiffpatch
old, new = (open(name, "rb").read() for name in sys.argv[1:])
print(min(len(hdiffpatch.diff(old, new, compression=name)) for name in ("zstd", "lzma")))' "$work/old.tar" "$work/new.tar")"
echo "Baler, with a patch: $(update site patched)"
echo "Baler, with none:    $(update bare ranged)"
