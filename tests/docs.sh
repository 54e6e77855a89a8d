#!/usr/bin/env bash
# Runs each command that the manual shows in an `sh` block, and follows its links. A `bash` block
# holds what is too long for here: a target of make, a job for tests/slurm/run, or a run on a GPU.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
mkdir "$scratch/build"
ln -s "$root/run" "$root/inputs" "$scratch"
cd "$scratch"
cp "$MINIBEM" build/minibem # the scripts write beside it
export MINIBEM=$scratch/build/minibem

assert_known_command() {
  local word
  [[ $1 != sbatch\ * && $1 != *--device\ gpu* ]] || return 0
  [[ $1 == make\ * ]]
  for word in ${1#make}; do
    [[ $word != \#* ]] || return 0
    [[ $word == *=* ]] || grep -q "^$word:.*## " "$root/Makefile"
  done
}

assert_links_resolve() {
  local link file
  while read -r link; do
    echo "$link"
    file=${link%%#*}
    file=$(dirname "$1")/${file:-${1##*/}}
    [[ -e $file ]]
    [[ $link != *#* ]] || sed -n 's/^#* //p' "$file" | tr -d '`' | tr 'A-Z ' 'a-z-' | grep -x -- "${link#*#}"
  done < <(grep -oE '\]\([^):]+\)' "$1" | tr -d '])(')
}

# Each line of C in the tutorial is a line of the two products.
assert_tutorial_quotes_source() {
  extract_code_blocks c "$root/docs/overlap.md" >quoted
  grep MPI_Iallreduce quoted
  assert_exit_status 1 grep -vxF -f "$root/src/product/serialized.c" -f "$root/src/product/tasks.c" quoted
}
check "the tutorial quotes the source" assert_tutorial_quotes_source

for page in "$root/README.md" "$root"/docs/*.md; do
  while read -r command; do
    if [[ $command == *run/cluster* ]] && reason=$(get_cluster_skip_reason); then
      skip "$command" "$reason"
    else
      check "$command" run_with_timeout bash -c "$command"
    fi
  done < <(extract_code_blocks sh "$page")
  while read -r command; do
    check "$command" assert_known_command "$command"
  done < <(extract_code_blocks bash "$page")
  check "the links of ${page##*/}" assert_links_resolve "$page"
done
