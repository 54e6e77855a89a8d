#!/usr/bin/env bash
# The answers against theory, and the matrices against their tolerance on awkward shapes.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

# compute_capacitance MESH [OPTION...]: prints C / (4 pi eps0) of all conductors together.
compute_capacitance() {
  run_with_mpi 1 2 solve --mesh "$1" --refine off --report run.json "${@:2}" >&2
  jq '.runs[0].capacitance.farads | flatten | add / 1.11265005620e-10' run.json
}

# write_series NAME FIRST SECOND THIRD: the capacitances of three meshes of one shape, as a JSON array.
write_series() {
  local n
  for n in "${@:2}"; do compute_capacitance "$1:$n"; done | jq -s . >series.json
}

# bempp-cl and H2Lib agree on C / eps0 = 12.541650637.
test_sphere_against_other_codes() {
  compute_capacitance sphere:16 --tolerance 1e-8 --matrix "$1" >value.json
  assert_json value.json '. * 16 * (1 | atan) | near(12.541650637; 3e-8)'
}

# Flat facets fall short of the sphere by h^2.
test_sphere_convergence() {
  write_series sphere 8 16 32
  assert_json series.json '((1 - .[0]) / (1 - .[1]), (1 - .[1]) / (1 - .[2]) | near(4; 0.03)),
    ((4 * .[2] - .[1]) / 3 | near(1; 1e-5))'
}

# The charge density is r^(-1/3) at an edge, which leaves h^(4/3). Helsing and Perfekt give the limit.
test_cube_convergence() {
  write_series cube 16 32 64
  assert_json series.json '((.[1] - .[0]) / (.[2] - .[1]) | log2 | near(4 / 3; 0.03)),
    (.[2] + (.[2] - .[1]) / (pow(2; 4 / 3) - 1) | near(0.66067815; 3e-5))'
}

test_iteration_count() {
  local n
  for n in 8 32; do
    compute_capacitance cube:$n >/dev/null
    assert_json run.json '.runs[0].iterations | at_most(17)'
  done
  mv run.json one-rank.json
  run_with_mpi 3 1 solve --mesh cube:32 --exchange neighbor --report run.json
  # shellcheck disable=SC2016
  assert_json run.json '.runs[0].iterations == $one[0].runs[0].iterations' --slurpfile one one-rank.json
}

# test_matrix_error MESH [OPTION...]
# shellcheck disable=SC2016
test_matrix_error() {
  run_with_mpi 2 1 bench --mesh "$1" --matrix compressed --mode serialized --products 1 \
    --report run.json "${@:2}"
  assert_json run.json '.options.tolerance as $t | .runs[] | .assembly_count == 1, (.matrix_error | at_most($t))'
}

# Across a thin gap the entries' errors are amplified, which matrix_error cannot see.
test_thin_gap() {
  write_plates_mesh 8 1 1e-4 gap.obj
  compute_capacitance gap.obj --mode reference >/dev/null
  mv run.json reference.json
  compute_capacitance gap.obj --matrix compressed >/dev/null
  run_with_timeout "$MINIBEM" compare reference.json run.json
}

# Whole faces of a cube vanish in K, which cross approximation must not take for convergence.
test_compressed_double_layer() {
  run_with_mpi 1 2 bench --mesh cube:8 --operator K --matrix compressed --mode serialized,reference \
    --products 1 --report run.json
  assert_json run.json '.runs[1].difference | at_most(1e-5)'
}

# Here the quadrature's own error is as large as the crosses, and ACA must not approximate it.
test_aca_stagnation() {
  test_matrix_error sphere:32 --operator K --tolerance 1e-4
  assert_json run.json '.runs[0].matrix_bytes | at_most(16e6)'
}

test_many_points() {
  awk 'BEGIN { for (i = 0; i < 3000; i++) print (1.01 + i / 1000) * cos(i), (1.01 + i / 1000) * sin(i), sin(i / 7) }' >points.txt
  local mode
  for mode in reference serialized; do
    run_with_mpi 2 1 solve --mesh sphere:8 --problem soft --wavenumber 2 --points points.txt \
      --mode $mode --report $mode.json
  done
  run_with_timeout "$MINIBEM" compare reference.json serialized.json
}

for matrix in dense compressed; do
  check "the sphere matches other codes, $matrix" test_sphere_against_other_codes $matrix
done
check "the sphere converges at second order" test_sphere_convergence
check "the cube converges at order 4/3" test_cube_convergence
check "iterations stay flat, on any rank count" test_iteration_count
write_plates_mesh 24 1 0.001 thin.obj
write_plates_mesh 24 3 0.5 graded.obj
for tolerance in 1e-3 1e-5 1e-6; do
  for mesh in cube:12 thin.obj graded.obj; do
    check "compression keeps $tolerance on $mesh" test_matrix_error $mesh --tolerance $tolerance
  done
done
check "compression keeps its tolerance at 3 edges a wavelength" test_matrix_error sphere:24 --wavenumber 24
check "a thin gap matches the reference" test_thin_gap
check "the compressed K on a cube matches the reference" test_compressed_double_layer
check "cross approximation stops at the noise" test_aca_stagnation
check "fields at many points match plain sums" test_many_points
