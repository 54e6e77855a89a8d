# shellcheck shell=bash disable=SC2016,SC2154
# Sections of run/benchmark/run: every reader, writer, command and problem.

# record_wall_time NAME COMMAND...: the command's wall time becomes the `total` of NAME.
record_wall_time() {
  local start=$EPOCHREALTIME
  "${@:2}" >/dev/null </dev/null
  jq -nc --arg name "$1" "{\$name, seconds: {total: (${EPOCHREALTIME/,/.} - ${start/,/.})}}" >>"$scratch/runs"
}

run_reading_section() {
  local figures peak
  print_header "check: reading, repairs, faults, estimate" "0.2 million triangles, s" MiB "2 million, s" MiB "File, MB"
  for format in obj {ply,stl,msh2,msh4}{,-binary}; do
    figures=
    for n in 158 500; do
      "$tools/save" sphere:$n "$format" >"$scratch/mesh.${format:0:3}"
      repeat_rounds track_peak_memory record_wall_time $n "$root/run/launch" 1 2 check --mesh "$scratch/mesh.${format:0:3}"
      read -r _ peak < <(print_peak_memory)
      figures+="total(\"$n\"), $peak, "
    done
    print_row "$format" "$figures $(stat -c %s "$scratch/mesh.${format:0:3}") / 1e6"
  done
  rm "$scratch"/mesh.*
}

print_solve_row() {
  local phases='of("run"; .seconds | .total as $total | [.reading, .refinement, .assembly, .verification, .solve, .fields
    | 100 * (. // 0) / $total | round | tostring] | join(" "))'
  repeat_rounds record_launch run 1 2 solve "${@:2}"
  print_row "$1" 'of("run"; .triangles | tostring), of("run"; .matrix), of("run"; .iterations), total("run"), '"$phases"
}

print_problem_rows() {
  local wave=(--wavenumber "$2" --tolerance "$3" --polar xz "${@:4}")
  print_solve_row "capacitance, $1" --tolerance "$3" "${@:4}"
  print_solve_row "soft, $1" --problem soft "${wave[@]}"
  print_solve_row "hard, $1" --problem hard "${wave[@]}"
  print_solve_row "transmission, $1" --problem transmission --inner-sound-speed 400 --inner-density 5 "${wave[@]}"
}

time_outputs() {
  local run=("$root/run/launch" 1 2) case=(solve --mesh sphere:128 --problem soft --wavenumber 2 --tolerance 1e-4
    --points "$scratch/points")
  record_wall_time none "${run[@]}" "${case[@]}"
  for file in report csv vtu trace; do record_wall_time $file "${run[@]}" "${case[@]}" --$file "$scratch/out.$file"; done
  record_wall_time start "${run[@]}" --version
  record_wall_time compare "${run[@]}" compare "$scratch/out.report" "$scratch/out.report"
  record_wall_time plot "${run[@]}" plot "$scratch/out.report" --output "$scratch/page.html"
  record_wall_time calibrate "$root/run/launch" 2 1 calibrate --report "$scratch/net.json"
  record_wall_time predict "${run[@]}" predict --network "$scratch/net.json" "$scratch/out.report" --ranks 4096
}

# write_points COUNT: around the unit sphere, from 1.01 to 3 from its axis.
write_points() {
  awk -v n="$1" 'BEGIN { for (i = 0; i < n; i++) print (r = 1.01 + 2 * i / n) * cos(i), r * sin(i), sin(i / 7) }' \
    >"$scratch/points"
}

run_everything_section() {
  print_header Solve Triangles Matrix Iterations "Total, s" "% reading, refinement, assembly, verification, solve, fields"
  print_problem_rows sphere:16 2 1e-5 --mesh sphere:16
  "$tools/save" cube:1 stl 1 2 3 >"$scratch/cuboid.stl"
  print_problem_rows "coarse cuboid" 10 1e-4 --mesh "$scratch/cuboid.stl"
  [[ -z ${SHARED:-} ]] || print_problem_rows "skull slab" 300 1e-4 --mesh "$SHARED/meshes/skull_slab_v22.msh" --refine off
  write_points 100000
  print_solve_row "soft, sphere:128, 100,000 points" --mesh sphere:128 --problem soft --wavenumber 2 --tolerance 1e-4 \
    --points "$scratch/points"

  print_header "Wall time of that last solve, s" "Text alone" --report --csv --vtu --trace "mpirun alone" compare plot \
    calibrate "predict, 4096 ranks"
  repeat_rounds time_outputs
  print_row "" 'total("none", "report", "csv", "vtu", "trace", "start", "compare", "plot", "calibrate", "predict")'

  print_header "C interface against the program" "Assembly, s" Program "Product, ms" Program "Solve, s" Program
  for n in 16 128; do
    repeat_rounds time_library_and_program sphere:$n
    print_row "V, sphere:$n" 'assembly("library", "program"), product("library", "program"), total("library", "program")'
  done
}

# print_phase_row LABEL ARGUMENT...: of a solve that writes its report and its surface.
print_phase_row() {
  repeat_rounds time_solve "${@:2}" --vtu "$scratch/out.vtu"
  print_row "$1" '(total("wall") - total("start")) as $wall | of("run"; .triangles | tostring), $wall,
    (of("run"; .seconds.reading // 0), assembly("run"), of("run"; .seconds.verification),
      of("run"; .seconds.product * (.iterations + 1)), of("run"; .seconds.solve - .seconds.product * (.iterations + 1)),
      of("run"; .seconds.fields // 0), $wall - total("run") | 100 * . / $wall | round)'
}

time_solve() {
  record_wall_time start "$root/run/launch" 1 2 check --mesh sphere:1
  record_wall_time wall "$root/run/launch" 1 2 solve "$@" --report "$scratch/run.json"
  add_runs run
}

run_phases_section() {
  print_header "Shares of a large solve, %" Triangles "Wall time less MPI's start, s" Reading Assembly \
    Verification Products "Rest of GMRES" Fields Output
  write_points 10000
  "$tools/save" cube:200 stl-binary 1 2 3 >"$scratch/cuboid.stl"
  print_phase_row "capacitance, STL" --mesh "$scratch/cuboid.stl" --refine off --tolerance 1e-4 --points "$scratch/points"
  "$tools/save" sphere:160 msh4 1 0.5 0.7 >"$scratch/ellipsoid.msh"
  for problem in soft hard; do
    print_phase_row "$problem, Gmsh" --mesh "$scratch/ellipsoid.msh" --problem $problem --wavenumber 20 --tolerance 1e-4 \
      --points "$scratch/points" --polar xz
  done
}

time_library_and_program() {
  record_after_warmup program 1 2 solve --mesh "$1"
  MINIBEM=$tools/client "$root/run/launch" 1 2 "$1" </dev/null | jq -c '{name: "library", seconds: .}' >>"$scratch/runs"
}
