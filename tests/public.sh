#!/usr/bin/env bash
# Compares with other codes' answers on public meshes, which are not distributed with minibem.
# SHARED names a directory with meshes/index.tsv and reference/acoustic-fields.json.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"

if [[ -z ${SHARED:-} ]]; then
  skip "public meshes" "SHARED does not name their directory"
  exit
fi
meshes=$SHARED/meshes
fields=$SHARED/reference/acoustic-fields.json
[[ -r $meshes/index.tsv && -r $fields ]] || die 2 "cannot read $meshes/index.tsv and $fields"
report=$scratch/report.json

# capacitance FILE MATRIX EXPECTED WITHIN: the Maxwell matrix adds up to 4 pi eps0 x EXPECTED.
capacitance() {
  run_with_mpi 2 1 solve --mesh "$meshes/$1" --problem capacitance --refine off --matrix "$2" \
    --report "$report"
  assert_json "$report" ".runs[0].capacitance.farads | flatten | add / 1.11265005545e-10 | near($3; $4)"
}

# slivers MATRIX TOLERANCE
slivers() {
  run_with_mpi 2 1 bench --mesh "$meshes/cad_riser_binary.STL" --matrix "$1" --tolerance "$2" \
    --mode serialized --products 1 --report "$report"
  assert_json "$report" ".runs[].matrix_error | at_most($2)"
}

# scatters NAME OPTION...: another discretisation agrees within 3% of the largest scattered pressure.
# shellcheck disable=SC2016
scatters() {
  local case options
  case=$(jq --arg name "$1" '.[] | select(.name == $name)' "$fields")
  mapfile -t options < <(jq -r --arg meshes "$meshes" '
    (.options | .mesh = "\($meshes)/\(.mesh)" | to_entries[] | "--\(.key)", .value),
    (.points[] | "--point", .)' <<<"$case")
  run_with_mpi 2 1 solve "${options[@]}" "${@:2}" --report "$report"
  assert_json "$report" '
    def numbers_in: split(",") | map(tonumber);
    def dot($a; $b): [$a, $b] | transpose | map(.[0] * .[1]) | add;
    def largest_distance($a; $b):
      [$a, $b] | transpose | map(hypot(.[0][0] - .[1][0]; .[0][1] - .[1][1])) | max;
    ($case.options.source // "plane:1,0,0" | ltrimstr("plane:") | numbers_in) as $travel
    | (8 * (1 | atan) * ($case.options.frequency | tonumber) / 343) as $wavenumber
    | [$case.points[] | $wavenumber * dot(numbers_in; $travel) / (dot($travel; $travel) | sqrt)
       | if $case.options.source then [cos, sin] else [0, 0] end] as $incident
    | largest_distance(.runs[0].pressure[0]; $case.pressure)
      / largest_distance($case.pressure; $incident)
    | at_most(0.03)' --argjson case "$case"
}

for matrix in dense compressed; do
  while read -r file expected within; do
    check "capacitance of $file, $matrix" capacitance "$file" $matrix "$expected" "$within"
  done < <(awk -F'\t' 'NR > 1 && $4 != "" { print $1, $4, $5 }' "$meshes/index.tsv")

  for tolerance in 1e-2 1e-4 1e-6; do
    check "matrix_error within $tolerance on slivers, $matrix" slivers $matrix $tolerance
  done
done

while read -r name; do
  check "pressure of $name" scatters "$name"
done < <(jq -r '.[].name' "$fields")
check "pressure of screen, unrefined and dense" scatters screen --refine off --matrix dense

while read -r file _; do
  check "$file solves with the defaults" run_with_mpi 2 1 solve --mesh "$meshes/$file"
done < <(tail -n +2 "$meshes/index.tsv")

compressed_k() {
  run_with_mpi 2 1 bench --mesh "$meshes/cad_riser_binary.STL" --operator K --matrix compressed \
    --mode serialized,reference --products 1 --report "$report"
  assert_json "$report" '.runs[1].difference | at_most(1e-5)'
}
check "the compressed K on the CAD part matches the reference" compressed_k

# backscatters COLUMN LOW HIGH OPTION...
backscatters() {
  run_with_timeout "$root/run/benchmark/backscatter" "$SHARED/reference/jech2015/Benchmark_Frequency_TS.csv" "${@:1:3}" 5 \
    --unit cm --tolerance 1e-3 "${@:4}" >"$report"
  assert_json "$report" '.worst | at_most(0.2)'
}
"$tools/save" sphere:16 obj 7 1 1 >"$scratch/spheroid.obj"
for body in Rigid PressureRelease Gas WeaklyScattering; do
  check "Jech et al., sphere, $body" backscatters Sphere_$body 12 38 --mesh sphere:12
done
for body in Rigid PressureRelease; do
  check "Jech et al., spheroid, $body" backscatters ProlateSpheroid_$body 38 38 --mesh "$scratch/spheroid.obj"
done
