#!/usr/bin/env bash
# What `make install` leaves must work outside the source tree. LONG=1 also builds it afresh, from
# the tarball and from a clone.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"
export PKG_CONFIG_PATH=$scratch/built/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

# test_installation NAME SOURCE: stages the files, and then moves them to their prefix as a package would.
test_installation() {
  local prefix=$scratch/$1
  make -C "$2" install DESTDIR="$scratch/stage" PREFIX="$prefix"
  mv "$scratch/stage$prefix" "$prefix"
  export MINIBEM=$prefix/bin/minibem
  run_with_mpi 1 1 solve "$prefix/share/minibem/demo.ini" --mode reference --report reference.json
  run_with_mpi 2 2 solve "$prefix/share/minibem/demo.ini" --mode tasks --report tasks.json
  run_with_timeout "$MINIBEM" compare reference.json tasks.json
  grep -qF '.B \-\-tolerance' "$prefix/share/man/man1/minibem.1"
}

# test_example NAME LINK-FLAG...: builds docs/example.c, and runs it in another directory.
# The unit cube has 0.660678 x 4 pi eps0.
test_example() {
  local flags
  (($(wc -l <built/share/minibem/example.c) < 60))
  read -ra flags <<<"${CFLAGS:-} $(pkg-config --cflags minibem) ${*:2}"
  "${CC:-mpicc}" -o "$1" built/share/minibem/example.c "${flags[@]}"
  (cd / && MINIBEM=$scratch/$1 run_with_mpi 2 1) >example.txt
  assert_json <(cut -d' ' -f1 example.txt) '.[0] | near(0.660678 * 1.11265e-10; 1e-3)' --slurp
  readelf --dynamic "$1" >dynamic-section
}

test_shared_library() {
  test_example shared "$(pkg-config --libs minibem)"
  grep 'NEEDED.*\[libminibem\.so\.0\]' dynamic-section
}

test_static_library() {
  test_example static "$(pkg-config --static --libs minibem | sed 's/-lminibem/-l:libminibem.a/')"
  assert_exit_status 1 grep 'NEEDED.*libminibem' dynamic-section
}

# test_exported_names NM-ARGUMENT...: the library defines exactly the functions that its headers declare.
test_exported_names() {
  cat built/include/*.h | grep -oE '\bminibem_[a-z0-9_]+\(' | tr -d '(' | sort -u >declared
  # Names that start with "." or "__" are the compiler's.
  nm --extern-only --defined-only --portability "$@" | awk 'NF > 2 && !/^(\.|__)/ { print $1 }' | sort >exported
  grep -qx minibem_solve exported
  diff declared exported
}

test_tarball() {
  make -C "$root" dist BUILD="$scratch"
  tar -xf minibem-*.tar.gz
  MAKEFLAGS='' test_installation unpacked minibem-*/
}

test_clone() {
  git clone --quiet "file://$root" clone
  MAKEFLAGS='' test_installation cloned clone
}

check "the installed program solves the installed demo" test_installation built "$root"
check "the example runs with the shared library, found by its soname" test_shared_library
check "the example runs with the static library" test_static_library
check "the shared library exports the public names alone" test_exported_names --dynamic built/lib/libminibem.so
check "the static library exports the public names alone" test_exported_names built/lib/libminibem.a
if [[ -n ${LONG:-} && -e $root/.git ]]; then
  check "the tarball installs" test_tarball
  check "a clone installs" test_clone
fi
