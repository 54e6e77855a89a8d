# shellcheck shell=bash disable=SC2016,SC2154
# Sections of run/benchmark/run: compressed Laplace V on sphere:128, on emulated nodes of one thread.

network_case=(bench --mesh sphere:128 --tolerance 1e-4)

# run_emulated NODES RATE ARGUMENT...: the rate `shared` stands for shared memory.
run_emulated() {
  if [[ $2 == shared ]]; then
    "$root/run/launch" "$1" 1 "${@:3}"
  else
    OMP_NUM_THREADS=1 "$root/run/cluster" "$@"
  fi
}

run_traffic_section() {
  local rate peak
  print_header "Bytes that a rank sends" allreduce neighbor Ratio
  for nodes in 2 8 32; do
    for exchange in allreduce neighbor; do
      record_command $exchange run_emulated $nodes 50gbit "${network_case[@]}" --exchange $exchange --mode auto --products 1
    done
    print_row "$nodes nodes" 'def sent($name): of($name; .bytes_per_product);
      (sent("allreduce", "neighbor") | tostring), sent("allreduce") / sent("neighbor")'
  done

  print_header "Two nodes" Reported "On the link"
  for exchange in allreduce neighbor; do
    "$root/run/benchmark/traffic" 2 "${network_case[@]:1}" --exchange $exchange >"$scratch/runs"
    print_row $exchange '.[0] | .reported, .link | round | tostring'
  done

  print_header "Link for two thirds communication" "serialized allreduce, ms" "Its share" "Defaults, ms" Ratio
  record_command free run_emulated 2 50gbit "${network_case[@]}" --exchange allreduce --mode serialized
  rate=$(jq '.runs[0] | 8 * .bytes_per_product / (2 * .seconds.product) / 1e6 | round' "$scratch/run.json")
  repeat_rounds record_command plain run_emulated 2 "${rate}mbit" "${network_case[@]}" --exchange allreduce --mode serialized
  repeat_rounds record_command defaults run_emulated 2 "${rate}mbit" "${network_case[@]}" --mode auto
  print_row "$rate Mbit/s" 'product("plain"), 1 - product("free") / product("plain"), product("defaults"),
    product("plain") / product("defaults")'

  print_header "Peak memory, 8 ranks" "Largest rank, MiB" "Matrix / 8, MiB"
  track_peak_memory record_launch run 8 1 solve --mesh sphere:256 --tolerance 1e-4
  read -r _ peak < <(print_peak_memory)
  print_row sphere:256 "$peak, mib(\"run\") / 8"
}

run_choices_section() {
  local options
  print_header "auto against a sweep, 2 nodes" "Best setting" "Its product, ms" "auto / best" "With --network / best"
  for rate in shared 2gbit 200mbit; do
    run_emulated 2 $rate calibrate --report "$scratch/net.json" >/dev/null </dev/null
    for options in neighbor\ --packing={threads,datatype} \
      allreduce\ --algorithm={library,ring,recursive-doubling}\ --chunks={4,32}; do
      read -ra options <<<"$options"
      record_command sweep run_emulated 2 $rate "${network_case[@]}" --mode serialized,polling --exchange "${options[@]}"
    done
    repeat_rounds record_command rule run_emulated 2 $rate "${network_case[@]}" --mode auto
    repeat_rounds record_command model run_emulated 2 $rate "${network_case[@]}" --mode auto --network "$scratch/net.json"
    print_row $rate '(map(select(.name == "sweep")) | min_by(.seconds.product)) as $best
      | ($best | "\(.mode), \(.exchange), \(.packing // .algorithm)"), 1e3 * $best.seconds.product,
        product("rule", "model") / 1e3 / $best.seconds.product'
  done
}

run_models_section() {
  print_header "Median error of allreduce times, 64 KiB to 4 MiB, %" Hockney LogGP PLogP
  for nodes in 2 4 8; do
    run_emulated $nodes 500mbit calibrate --report /dev/stdout </dev/null >"$scratch/runs"
    print_row "$nodes nodes, 500 Mbit/s" '.[0].median_error[] * 100'
  done
}

# One round: predicts from a run at the calibrated rate, and then runs at the other rates.
predict_and_run() {
  local megabits case=("${network_case[@]}" --mode 'serialized,tasks,polling' --exchange 'allreduce,neighbor')
  OMP_NUM_THREADS=2 "$root/run/cluster" 2 "$1mbit" "${case[@]}" --report "$scratch/timed.json" >/dev/null </dev/null
  for megabits in "${@:2}"; do
    OMP_NUM_THREADS=2 "$root/run/cluster" 2 "${megabits}mbit" "${case[@]}" --report "$scratch/real.json" >/dev/null </dev/null
    "$MINIBEM" predict --network "$scratch/net.json" "$scratch/timed.json" --report /dev/stdout \
      --bandwidth "$(jq ".hockney.bandwidth * $megabits / $1" "$scratch/net.json")" |
      jq -cs 'map([.runs[].seconds.product]) | {name: "round", ratios: (transpose | map(.[0] / .[1]))}' \
        - "$scratch/real.json" >>"$scratch/ratios-$megabits"
  done
}

# At a tenth of the calibrated rate, and at ten times it.
run_predictions_section() {
  local calibrated=500 megabits
  local rates=($((calibrated / 10)) $((calibrated * 10)))
  print_header "Predicted / measured, from $calibrated Mbit/s" {serialized,tasks,polling}", "{allreduce,neighbor}
  run_emulated 2 ${calibrated}mbit calibrate --report "$scratch/net.json" >/dev/null </dev/null
  repeat_rounds predict_and_run $calibrated "${rates[@]}"
  for megabits in "${rates[@]}"; do
    mv "$scratch/ratios-$megabits" "$scratch/runs"
    print_row "$megabits Mbit/s" 'range(6) as $i | of("round"; .ratios[$i])'
  done
}
