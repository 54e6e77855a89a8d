#!/usr/bin/env bash
# `minibem compare` passes equal results, and nothing else.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

soft=(solve --mesh sphere:3 --problem soft --point '0,0,2' --point '0,0,0')

make_reports() {
  run_with_mpi 1 1 "${soft[@]}" --wavenumber 1,2 --direction 0,0,1 --mode reference --report soft.json
  run_with_mpi 2 1 "${soft[@]}" --wavenumber 1:2:2 --direction 0,0,7 --tolerance 1e-3 --report loose.json
  run_with_mpi 1 1 solve --mesh sphere:3 --report farads.json
  run_with_mpi 1 1 bench --mesh sphere:3 --products 1 --report bench.json
  run_with_mpi 3 1 bench --mesh sphere:3 --products 1 --matrix blas --mode polling,reference \
    --exchange allreduce,neighbor --report other-bench.json
}

# gives STATUS PATTERN ARGUMENT...
gives() {
  assert_exit_status "$1" run_with_timeout "$MINIBEM" compare "${@:3}" >out 2>&1 || { cat out && return 1; }
  cat out
  grep -qE "$2" out
}

# edited STATUS PATTERN REPORT FILTER [OPTION...]: compares a report with an edited copy, both ways.
edited() {
  jq "$4" "$3" >edited.json
  gives "$1" "$2" "$3" edited.json "${@:5}"
  gives "$1" "$2" edited.json "$3" "${@:5}"
}

# both STATUS PATTERN REPORT FILTER: compares an edited copy with itself.
both() {
  jq "$4" "$3" >edited.json
  gives "$1" "$2" edited.json edited.json
}

farad='.runs[0].capacitance.farads[0][0]'
check "makes the reports" make_reports
check "another mode, tolerance and spelling agree" gives 0 'within 0.003' soft.json loose.json
check "another path to the mesh agrees" edited 0 agree farads.json '.options.mesh = "../ball.stl"'
check "a change within the tolerance agrees" edited 0 agree farads.json "$farad *= 1.00002"
check "a changed capacitance" edited 1 'farads differs' farads.json "$farad *= 1.00004"
check "a changed imaginary part" edited 1 'runs.1.: far_field' soft.json '.runs[1].far_field[0][0][1] += 0.01'
check "--tolerance loosens" edited 0 agree farads.json "$farad *= 1.01" --tolerance 0.02
check "--tolerance tightens" edited 1 differs farads.json "$farad *= 1.000001" --tolerance 1e-8
check "a NaN" edited 1 'not a number' farads.json "$farad = nan"
check "a NaN in both" both 1 'not a number' farads.json "$farad = nan"
check "a NaN in half of a complex number" both 1 'not a number' soft.json '.runs[0].pressure[0][0][1] = nan'
check "a point inside a body in one only" edited 1 'not a number' soft.json '.runs[0].pressure[0][0] = null'
check "a missing array" edited 1 far_field soft.json 'del(.runs[1].far_field)'
check "a shorter array" edited 1 pressure soft.json 'del(.runs[0].pressure[0][1])'
check "an invalid report" edited 1 'edited.json .*INVALID' farads.json '.valid = false'
check "another problem" gives 1 'different problems' soft.json farads.json
for change in '.mesh.triangles += 1' '.mesh.bodies = 2' '.mesh.size *= 1000' 'del(.runs[1])' \
  '.runs[1].wavenumber = 3' '.sources[0] = {point: [0, 0, 1]}' '.points[0][2] = 3' \
  '.directions[0] = [1, 0, 0]'; do
  check "another problem: $change" edited 1 'different problems' soft.json "$change"
done
check "benchmarks of other layouts, storages and modes agree" gives 0 agree bench.json other-bench.json
jq '.runs[3].checksum[2] += 1e-4 * .runs[3].checksum[0]' other-bench.json >changed.json || true
check "a changed checksum in the last run" gives 1 'runs.3.: checksum differs' bench.json changed.json
check "a NaN in both checksums" both 1 'not a number' bench.json '.runs[0].checksum[1] = nan'
for change in '.options.operator = "K"' '.options.vectors = 2' '.runs[].wavenumber = 1' '.mesh.size *= 2'; do
  check "another benchmark: $change" edited 1 'different problems' bench.json "$change"
done
check "a benchmark without checksums has nothing to compare" edited 2 'to compare' bench.json 'del(.runs[].checksum)'
check "nor have points inside a body" both 2 'to compare' soft.json \
  'del(.runs[].far_field) | .runs[].pressure[0][0] = null'
check "JSON that is not a report" both 2 'not a minibem report' farads.json '{}'
head -c 200 farads.json >truncated.json || true
check "a truncated report" gives 2 truncated.json farads.json truncated.json
check "a missing report" gives 2 absent.json farads.json absent.json
check "one report only" gives 2 'too few' farads.json
