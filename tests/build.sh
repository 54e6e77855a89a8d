#!/usr/bin/env bash
# The Makefile: what it rebuilds, what it says of a toolchain, and the program's processor check.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"
unset MAKEFLAGS CFLAGS
real_compiler=$(command -v "${CC:-mpicc}")

# make_target FILE [VARIABLE=VALUE...]: in a build directory of this suite.
make_target() {
  make -C "$root" BUILD="$scratch/build" "$scratch/build/$1" "${@:2}"
}

# create_compiler FLAGS: a compiler wrapper, always of the same name, that adds the flags.
create_compiler() {
  create_stub wrapper "exec '$real_compiler' \"\$@\" $1"
}

# assert_compile_count COUNT: of a build of one object with that wrapper.
assert_compile_count() {
  make_target src/base/status.o CC=wrapper >make.log
  [[ $(grep -c 'status\.c' make.log) == "$1" ]]
}

# test_rebuild FIRST-FLAGS SECOND-FLAGS: the command line stays the same, and the compiler behind it changes.
test_rebuild() {
  rm -rf build
  create_compiler "$1"
  assert_compile_count 1
  assert_compile_count 0
  create_compiler "$2"
  assert_compile_count 1
}

mkdir first-mpi second-mpi
for directory in first-mpi second-mpi; do echo '#include_next <mpi.h>' >$directory/mpi.h; done
test_other_mpi() {
  real_compiler=$scratch/prepend
  printf '#!/bin/sh\nexec "%s" -I"$MPI_DIRECTORY" "$@"\n' "$(command -v "${CC:-mpicc}")" >prepend
  chmod +x prepend
  create_compiler ""
  export MPI_DIRECTORY=$scratch/first-mpi
  assert_compile_count 1
  assert_compile_count 0
  MPI_DIRECTORY=$scratch/second-mpi assert_compile_count 1
}
check "another MPI behind the wrapper rebuilds" test_other_mpi

# assert_refusal PATTERN HEADER TEXT: make fails with that message if the header holds that text.
assert_refusal() {
  local directory
  directory=$(mktemp -d "$scratch/include.XXXXXX")
  printf '%b\n' "$3" >"$directory/$2"
  assert_exit_status 2 make_target flags CC="$real_compiler -I$directory" 2>make.log
  cat make.log
  grep -q "^minibem: $1" make.log
}

test_missing_compiler() {
  assert_exit_status 2 make_target flags CC=no-such-mpicc 2>make.log
  grep "cannot find the MPI compiler 'no-such-mpicc'" make.log
}

check "make names a missing MPI compiler" test_missing_compiler
check "make names a missing OpenBLAS" assert_refusal "cannot find OpenBLAS" cblas.h ""
check "make names an old Jansson" assert_refusal "Jansson 2.9 is too old; the minimum is 2.11" jansson.h \
  '#define JANSSON_MAJOR_VERSION 2\n#define JANSSON_MINOR_VERSION 9'
check "make names an old MPI" assert_refusal "the MPI standard 2.2 is too old" mpi.h \
  '#define MPI_VERSION 2\n#define MPI_SUBVERSION 2'

# The last header of the probe can redefine what the compiler and the C library have defined.
print_redefinition() { printf '#include_next <jansson.h>\\n#undef __clang_major__\\n#undef %s\\n#define %s %s' "$1" "$1" "$2"; }
check "make names an old glibc" assert_refusal "glibc 2.17 is too old" jansson.h "$(print_redefinition __GLIBC_MINOR__ 17)"
check "make names an old GCC" assert_refusal "GCC 7\..* is too old" jansson.h "$(print_redefinition __GNUC__ 7)"

test_missing_pc_file() {
  create_stub pkg-config 'case $* in *openblas*) exit 1 ;; --libs*) echo "-l$2-from-pc-file" ;; esac'
  make_target link-flags
  grep -- '-lopenblas -ljansson-from-pc-file ' build/link-flags
}
check "a missing .pc file keeps every library" test_missing_pc_file

# No test builds with Jansson 2.11, so this one searches for the functions that later versions added.
test_jansson_functions() {
  local added='jansson_version_(str|cmp)|json_[gs]et_alloc_funcs2|json_object_(getn|setn|deln|iter_key_len|keylen'
  added+='|update_(recursive|new|existing_new|missing_new))'
  assert_exit_status 1 grep -rE "$added" "$root/src" "$root/tests/unit"
}
check "the sources use only Jansson 2.11" test_jansson_functions

# test_processor_check ARCH CPU-MODEL [EXTENSION]: on that model, a program for ARCH runs or names the extension.
test_processor_check() {
  make_target src/cli/processor_check.o ARCH="$1"
  echo 'int main(void) { return 0; }' | "$real_compiler" -o probe build/src/cli/processor_check.o -x c -
  if (($# == 2)); then
    qemu-x86_64 -cpu "$2" ./probe
  else
    assert_exit_status 3 qemu-x86_64 -cpu "$2" ./probe 2>err
    grep "^minibem: this processor lacks the $3 instructions" err
  fi
}

test_program_on_old_processor() {
  assert_error 3 "this processor lacks" run_with_timeout qemu-x86_64 -cpu Nehalem "$MINIBEM" solve --mesh sphere:2
}

if [[ $(uname -m) != x86_64 ]]; then
  skip "the processor checks" "they are written for x86-64"
  exit
fi
check "another processor behind -march=native rebuilds" test_rebuild -march=haswell -march=skylake-avx512
if ! command -v qemu-x86_64 >/dev/null; then
  skip "the processor check" "no qemu-x86_64"
  exit
fi
check "a Haswell program runs on Haswell" test_processor_check -march=haswell Haswell
check "a portable program runs on Core 2" test_processor_check "" core2duo
check "a Haswell program names AVX2 on Sandy Bridge" test_processor_check -march=haswell SandyBridge avx2
check "a Haswell program names LZCNT" test_processor_check -march=haswell Haswell,-abm lzcnt
check "an AVX-512 program names it on Haswell" test_processor_check -march=skylake-avx512 Haswell avx512f
if [[ $(objdump --disassemble "$MINIBEM" | grep -cm 1 '%[yz]mm') == 1 ]]; then
  check "the program ends with status 3 on Nehalem" test_program_on_old_processor
else
  skip "the program on Nehalem" "it is built without AVX"
fi
