# shellcheck shell=bash disable=SC2016,SC2154
# Sections of run/benchmark/run: assembly and products, beside the peers.

record_layouts() {
  record_after_warmup 1x2 1 2 "$@"
  record_after_warmup 2x1 2 1 "$@"
}

# compare_with_peer MATRIX OPERATOR N WAVENUMBER [OPTION...]
compare_with_peer() {
  record_layouts bench --matrix "$1" --operator "$2" --mesh "sphere:$3" --wavenumber "$4" --mode auto "${@:5}"
  record_peer "${@:1:4}"
}

run_dense_section() {
  print_header "Dense assembly, sphere:32" "1 x 2, s" "2 x 1, s" "Peer, s" "Ratio 1 x 2" "Ratio 2 x 1" Error
  for case in "V 0" "V 2" "K 0" "D 2"; do
    repeat_rounds compare_with_peer dense "${case% *}" 32 "${case#* }" --products 1
    print_row "${case% *}, k = ${case#* }" 'assembly("1x2", "2x1", "peer"),
      ratio(assembly("peer"); assembly("1x2", "2x1")), of("1x2"; .matrix_error)'
  done
}

compare_with_gemv() {
  local options=(bench --matrix dense --mesh sphere:48 --wavenumber "$2" --tolerance "$3" --mode serialized)
  record_layouts "${options[@]}" --products 41
  record_after_warmup 1x1 1 1 "${options[@]}" --products 41
  record_figures gemv 0 0 "$(OPENBLAS_NUM_THREADS=2 "$tools/gemv" 18432 "$1")"
}

run_product_section() {
  print_header "Dense product, sphere:48" "1 x 2, ms" "2 x 1, ms" "gemv, ms" "Ratio 1 x 2" "Ratio 2 x 1" \
    "Memory / full" "Largest rank's share" "Two cores / one: assembly" "Two cores / one: product"
  for case in "real 0 1e-5" "complex 2 1e-5" "real 0 1e-10" "complex 2 1e-10"; do
    read -r kind wavenumber tolerance <<<"$case"
    repeat_rounds compare_with_gemv "$kind" "$wavenumber" "$tolerance"
    print_row "$kind, $tolerance" 'product("1x2", "2x1", "gemv"), ratio(product("gemv"); product("1x2", "2x1")),
      of("2x1"; .matrix_bytes / .unknowns / .unknowns / (if .wavenumber then 16 else 8 end)),
      of("2x1"; .rank_bytes / .matrix_bytes),
      ((ratio(assembly("1x1"); assembly("1x2", "2x1")), ratio(product("1x1"); product("1x2", "2x1")))
       | round_digits | tostring)' |
      sed -E 's/ \| ([0-9.]+) \| ([0-9.]+) \| ([0-9.]+) \| ([0-9.]+) \|$/ | \1, \2 | \3, \4 |/'
  done
}

# Within one run the modes take turns, so the ratio holds on a drifting machine.
run_overhead_section() {
  print_header "Over serialized, shared memory" "polling, 2 x 1" "tasks, 2 x 2" "serialized, 2 x 2"
  for wavenumber in 0 2; do
    repeat_rounds compare_modes bench --matrix dense --mesh sphere:48 --wavenumber $wavenumber
    print_row "sphere:48, k = $wavenumber" 'def mode($name; $mode): of($name; select(.mode == $mode).seconds.product);
      (mode("2x1"; "polling"), mode("2x2"; "tasks", "serialized")) / mode("2x1"; "serialized")'
  done
}

compare_modes() {
  record_launch 2x1 2 1 "$@" --mode serialized,polling
  record_launch 2x2 2 2 "$@" --mode serialized,tasks
}

run_compressed_section() {
  print_header "Compressed V, 1e-4" "Assembly 1 x 2, s" "2 x 1" Peer "Least ratio" MiB Peer \
    "Product 1 x 2, ms" "2 x 1" Peer "Least ratio" Error
  for case in "64 0" "128 0" "64 2" "64 16"; do
    repeat_rounds compare_with_peer compressed V "${case% *}" "${case#* }" --tolerance 1e-4 --products 50
    print_row "sphere:${case% *}, k = ${case#* }" 'assembly("1x2", "2x1", "peer"),
      ratio(assembly("peer"); [assembly("1x2", "2x1")] | max), mib("2x1", "peer"),
      product("1x2", "2x1", "peer"), ratio(product("peer"); [product("1x2", "2x1")] | max),
      of("1x2"; .matrix_error)'
  done
}

# The pause lets a virtual machine hand its free memory back, so that every size pays for its pages.
record_cold_and_warm() {
  local run=("$2" "$3" solve --mesh "sphere:$1" --tolerance 1e-4)
  sleep 5
  track_peak_memory record_launch fresh "${run[@]}"
  (($1 > 512)) || record_launch again "${run[@]}"
}

run_large_section() {
  local peak
  print_header "Capacitance, 1e-4" Triangles "After a pause, s" "Again at once, s" "Matrix, MiB" "Peak of all ranks, MiB" \
    Iterations Error
  for case in ${LARGE:-128:1:2 128:2:1 405:1:2 512:1:2 512:2:1 1024:1:2 1024:2:1}; do
    IFS=: read -r n ranks threads <<<"$case"
    ROUNDS=$((n > 512 ? 1 : ${ROUNDS:-3})) repeat_rounds record_cold_and_warm "$n" "$ranks" "$threads"
    read -r peak _ < <(print_peak_memory)
    print_row "sphere:$n, $ranks x $threads" 'of("fresh"; .triangles | tostring), total("fresh", "again"), mib("fresh"),
      '"$peak"', of("fresh"; .iterations), of("fresh"; .matrix_error)'
  done
}

compare_preconditioners() {
  record_launch with 1 2 solve --mesh "$1"
  record_launch without 1 2 solve --mesh "$1" --preconditioner none
}

run_cubes_section() {
  print_header Capacitance "C / 4 pi eps0" Iterations "Solve, s" "Iterations unpreconditioned" "Solve, s"
  for n in 16 32 64 128; do
    repeat_rounds compare_preconditioners cube:$n
    print_row cube:$n 'of("with"; .capacitance.farads[0][0] / 1.11265005620e-10 * 1e7 | round / 1e7 | tostring),
      (("with", "without") as $name | of($name; .iterations), of($name; .seconds.solve))'
  done
}

record_operators() {
  for operator in V K D calderon; do
    record_after_warmup $operator 1 2 bench --mesh sphere:32 --operator $operator --mode auto --products 1 "$@"
  done
}

run_operators_section() {
  print_header "Assembly, sphere:32" "V, s" "K, s" "D, s" "calderon, s" "calderon / sum"
  for case in "dense 0" "dense 2" "compressed 2"; do
    repeat_rounds record_operators --matrix "${case% *}" --wavenumber "${case#* }"
    print_row "${case% *}, k = ${case#* }" 'assembly("V", "K", "D", "calderon"),
      assembly("calderon") / ([assembly("V", "K", "D")] | add)'
  done
}

compare_file_with_sphere() {
  record_after_warmup file 1 2 bench --mesh "$SHARED/meshes/skull_slab_v22.msh" --mode auto --products 9 "$@"
  local n
  n=$(jq '.mesh.triangles / 8 | sqrt | round' "$scratch/run.json")
  record_after_warmup sphere 1 2 bench --mesh "sphere:$n" --mode auto --products 9 "$@"
}

run_mesh_section() {
  [[ -n ${SHARED:-} ]] || return 0
  print_header "Skull slab / the sphere of its size" Assembly Memory Product
  for case in "dense 1e-5" "compressed 1e-4"; do
    repeat_rounds compare_file_with_sphere --matrix "${case% *}" --tolerance "${case#* }"
    print_row "$case" 'assembly("file") / assembly("sphere"), mib("file") / mib("sphere"),
      product("file") / product("sphere")'
  done
}
