#!/usr/bin/env bash
# The sources follow the layers of docs/architecture.md, and no module depends on itself.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$root/src"

# Prints "MODULE INCLUDED-MODULE" for each include. A module is a path without its extension.
list_includes() {
  grep -roE '^#include "[a-z_]+/[a-z_0-9/]+' . | sed -E 's|^\./||; s|\.[ch]:#include "| |'
}

assert_layers() {
  # shellcheck disable=SC2016
  sed -nE '/^## Layers/,/^## Data/s/^\| `([a-z_]+)` \|.*/\1/p' "$root/docs/architecture.md" >"$scratch/layers"
  diff <(sort "$scratch/layers") <(ls)
  list_includes | awk -F '[/ ]' 'NR == FNR { depth[$1] = NR; next }
    { split($0, modules, " "); split(modules[2], included, "/") }
    depth[included[1]] < depth[$1] { print; failed = 1 }
    END { exit failed }' "$scratch/layers" -
}

assert_no_cycle() {
  list_includes | tsort >/dev/null
}

check "each directory includes only those below it" assert_layers
check "no include cycle between modules" assert_no_cycle
