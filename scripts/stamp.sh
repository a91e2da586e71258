#!/bin/sh
# Usage: stamp.sh STAMP PATH... Touches STAMP only if a file under the paths has been changed,
# added or removed. Dates alone miss a removed file, and one put back from an older copy.
set -eu
stamp=$1
shift
sums=$(find "$@" -type f ! -name '*.pyc' -exec cksum {} + | sort)
mkdir -p "$(dirname "$stamp")"
[ -f "$stamp" ] && [ "$sums" = "$(cat "$stamp")" ] || echo "$sums" >"$stamp"
