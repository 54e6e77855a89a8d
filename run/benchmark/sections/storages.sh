# shellcheck shell=bash disable=SC2016,SC2154
# Sections of run/benchmark/run: storages beside their limits, and the benchmark's own stability.

# compare_with_blas real|complex WAVENUMBER VECTORS
compare_with_blas() {
  local options=(bench --matrix blas --mesh sphere:32 --wavenumber "$2" --vectors "$3" --tolerance 1e-3
    --mode serialized --products 7)
  record_launch 1x2 1 2 "${options[@]}"
  record_launch 2x1 2 1 "${options[@]}"
  record_figures blas 0 0 "$(OPENBLAS_NUM_THREADS=2 "$tools/gemv" 8192 "$1" "$3")"
}

run_blas_section() {
  print_header "blas, sphere:32" "1 x 2, ms" "2 x 1, ms" "OpenBLAS, ms" "Speed 1 x 2" "Speed 2 x 1"
  for case in "real 0 1" "complex 2 1" "real 0 16" "complex 2 16"; do
    read -r kind wavenumber vector_count <<<"$case"
    repeat_rounds compare_with_blas "$kind" "$wavenumber" "$vector_count"
    print_row "$kind, $vector_count vectors" 'product("1x2", "2x1", "blas"), ratio(product("blas"); product("1x2", "2x1"))'
  done
}

compare_with_baseline() {
  record_launch warm-up "$@" # see record_after_warmup
  record_launch new "$@"
  MINIBEM=$BASELINE record_launch old "$@"
}

run_baseline_section() {
  [[ -x ${BASELINE:-} ]] || die 2 "BASELINE must name the program of another build"
  print_header "Beside $("$BASELINE" --version), k = 2" "Assembly, s" Baseline Ratio "Product, ms" Baseline Ratio
  for case in "dense 40 1 2 serialized" "dense 40 2 1 serialized" "dense 40 2 1 polling" "dense 40 2 2 tasks" \
    "compressed 96 1 2 serialized" "compressed 96 2 1 serialized" "compressed 96 2 1 polling"; do
    read -r matrix n ranks threads mode <<<"$case"
    repeat_rounds compare_with_baseline "$ranks" "$threads" bench --mesh "sphere:$n" --wavenumber 2 --matrix "$matrix" \
      --mode "$mode" --products 21
    print_row "$matrix sphere:$n, $ranks x $threads, $mode" 'assembly("new", "old"), ratio(assembly("new"); assembly("old")),
      product("new", "old"), ratio(product("new"); product("old"))'
  done
}

run_rating_section() {
  print_header "rating of blas, 2 x 1, k = 2" Unknowns "Median, GFLOP/s" Lowest Highest
  for size in 400MiB 4GiB; do
    repeat_rounds record_launch run 2 1 bench --matrix blas --mesh sphere --memory-per-rank $size --wavenumber 2 \
      --mode serialized --duration 3
    print_row "$size a rank" 'of("run"; .unknowns | tostring), of("run"; .rating), (map(.rating) | min, max)'
  done
}

# record_beside_busy_core RANKS THREADS ARGUMENT...: the other program is bound to this one's first core.
record_beside_busy_core() {
  record_launch idle "$@"
  taskset -c "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" timeout 120 sh -c 'while :; do :; done' &
  record_launch busy "$@"
  kill $!
  wait $! || true
}

run_contention_section() {
  print_header "Beside a busy core" "Transfer, idle" Busy "Upper quartile, idle, ms" Busy Ratio "Descheduled, ms"
  for n in 16 40; do
    for case in "2 1 serialized" "2 1 polling" "2 2 serialized" "2 2 tasks" "2 2 polling"; do
      read -r ranks threads mode <<<"$case"
      repeat_rounds record_beside_busy_core "$ranks" "$threads" bench --mesh "sphere:$n" --wavenumber 2 --matrix dense \
        --mode "$mode" --products $((n > 16 ? 20 : 200))
      print_row "sphere:$n, $ranks x $threads, $mode" 'def high($name): of($name; 1e3 * .seconds.product_high);
        of("idle", "busy"; .efficiency.transfer), high("idle", "busy"), high("busy") / high("idle"),
        of("busy"; 1e3 * (.seconds.descheduled // 0))'
    done
  done
}

# It needs a build with GPU=1, and nvcc for cuBLAS. The host's figure is that of BASELINE, if that is set.
run_gpu_section() {
  local options=(bench --mesh sphere:64 --wavenumber 2 --matrix dense --products 41) zgemv zsymv
  nvcc -O2 -I"$root/src" "$root/run/benchmark/cublas_gemv.c" -lcublas -o "$scratch/cublas_gemv"
  read -r zgemv zsymv < <("$scratch/cublas_gemv" 32768)
  record_figures zgemv 0 0 "$zgemv"
  record_figures zsymv 0 0 "$zsymv"
  repeat_rounds record_launch gpu 1 4 "${options[@]}" --mode serialized --device gpu
  MINIBEM=${BASELINE:-$MINIBEM} repeat_rounds record_launch host 1 "$(nproc)" "${options[@]}" --mode serialized
  print_header "Helmholtz V, sphere:64" "GPU, ms" MiB "zgemv, ms" "zsymv, ms" "Host, ms" "Over zgemv" "Over zsymv" "Over the host"
  print_row "One vector" 'product("gpu"), mib("gpu"), product("zgemv", "zsymv", "host"), product("zgemv", "zsymv", "host") / product("gpu")'
  print_header "Copies and reduction" "Serialized, ms" "Their share" "tasks, ms" Hidden Uncertainty
  for case in ${GPU_CASES:-1:1 1:8 2:1 2:8}; do
    repeat_rounds record_launch run "${case%:*}" 4 "${options[@]}" --mode serialized,tasks --device gpu --vectors "${case#*:}"
    print_row "${case%:*} ranks, ${case#*:} vectors" 'def mode($mode; f): of("run"; select(.mode == $mode) | f);
      mode("serialized"; 1e3 * .seconds.product), mode("serialized"; .seconds | .communication_only / .product),
      mode("tasks"; 1e3 * .seconds.product), mode("tasks"; .overlap), mode("tasks"; .overlap_uncertainty)'
  done
}
