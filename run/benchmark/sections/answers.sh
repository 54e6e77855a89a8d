# shellcheck shell=bash disable=SC2016,SC2154
# Sections of run/benchmark/run: whole solves, against exact answers.

# compare_with_series NAME OPTION...: at 41 points on a meridian at r = 2. `field` is the largest error
# over the largest scattered pressure.
compare_with_series() {
  awk 'BEGIN { for (i = 0; i <= 40; i++) print 2 * sin(i * atan2(1, 1) / 10), 0, 2 * cos(i * atan2(1, 1) / 10) }' \
    >"$scratch/meridian"
  record_launch "$1" 1 2 solve --points "$scratch/meridian" "${@:2}"
  jq -c -L "$root/run/benchmark" 'include "series"; series_errors | .name = "series"' "$scratch/run.json" >>"$scratch/runs"
}

record_soft_and_peer() {
  for name in warm-up ours; do
    compare_with_series $name --mesh sphere:64 --problem soft --wavenumber 2 --tolerance 1e-4
  done
  record_peer solve V 64 2
}

run_soft_section() {
  print_header "Whole solve, 1e-4" "Total, s" "Peer, s" Ratio "Field error"
  repeat_rounds record_soft_and_peer
  print_row "soft, sphere:64, k = 2" 'total("ours"), assembly("peer"), ratio(assembly("peer"); total("ours")),
    of("series"; .field)'
}

run_spheres_section() {
  local ranges='def range_of(f): [.[] | select(.name == "series") | f | round_digits] | "\(min) to \(max)";'
  print_header "Against the series" "Field error" Iterations
  for problem in soft hard; do
    compare_with_series sweep --mesh sphere:32 --problem $problem \
      --wavenumber "$(printf '%s\n' 3.14159265 4.4934 6.2831853 |
        awk '{ for (i = -2; i <= 2; i++) print $1 + i * i * i / 400 }' | paste -sd,)"
    print_row "$problem, sphere:32, 15 wavenumbers at and around resonances" \
      "$ranges range_of(.field), range_of(.iterations)"
    for k in 1 2 3 4 8 12 16; do compare_with_series each --mesh sphere:$((3 * k)) --problem $problem --wavenumber $k; done
    print_row "$problem, sphere:3k, k = 1 to 16" "$ranges range_of(.field), range_of(.iterations)"
  done
}

# EVERY takes only some of the frequencies.
run_jech_section() {
  local table=${SHARED:?jech needs SHARED}/reference/jech2015/Benchmark_Frequency_TS.csv
  "$tools/save" sphere:24 obj 7 1 1 >"$scratch/spheroid.obj"
  print_header "Jech et al. 2015" kHz Mesh Frequencies "Worst difference, dB"
  while read -r column low high mesh; do
    "$root/run/benchmark/backscatter" "$table" "$column" "$low" "$high" "${EVERY:-1}" --unit cm --tolerance 1e-4 \
      --mesh "${mesh/spheroid/$scratch/spheroid.obj}" >"$scratch/runs"
    print_row "$column" "\"$low to $high\", \"$mesh\", .[0].frequencies, .[0].worst"
  done <<'END'
Sphere_Rigid 12 200 sphere:24
Sphere_PressureRelease 12 200 sphere:24
Sphere_Gas 12 38 sphere:16
Sphere_WeaklyScattering 12 70 sphere:32
Sphere_WeaklyScattering 72 150 sphere:40
Sphere_WeaklyScattering 152 200 sphere:48
ProlateSpheroid_Rigid 38 38 spheroid
ProlateSpheroid_PressureRelease 38 38 spheroid
END
}

run_coarse_section() {
  "$tools/save" cube:1 stl >"$scratch/cube.stl"
  "$tools/save" cube:1 stl 1 2 3 >"$scratch/cuboid.stl"
  printf 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n' >"$scratch/plate.obj"
  sed 's/0$/0.001/; s/^f.*/f 5 6 7 8/' "$scratch/plate.obj" | cat "$scratch/plate.obj" - >"$scratch/gap.obj"
  print_header "From the coarsest mesh" Triangles "Total, s" "Estimated error, %" "True error, %"
  while read -r mesh exact; do
    repeat_rounds record_launch run 1 2 solve --mesh "$scratch/$mesh"
    print_row "${mesh%.*}" 'of("run"; .triangles | tostring), total("run"), 100 * of("run"; .discretisation_error),
      of("run"; .capacitance.farads[0] | if .[1] then (.[0] - .[1]) / 2 else .[0] end
        | 100 * (1 - . / 1.1126500562e-10 / '"$exact"'))'
  done <<'END'
cube.stl 0.66067815
plate.obj 0.3667874
cuboid.stl 1.275784
gap.obj 80.05494
END
}
