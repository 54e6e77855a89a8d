#!/usr/bin/env bash
# The files in tests/release were written by version 0.1.0, and must stay readable. Never regenerate them.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"
cp "$root"/tests/release/*.json .

test_compare() {
  run_serial solve --mesh sphere:4 --problem hard --wavenumber 0.5,1 --point 0,0,2 --direction 1,0,0 \
    --refine off --report new.json
  run_serial compare solve.json new.json
  jq '.runs[1].far_field[0][0][0] *= 1.01' solve.json >changed.json
  assert_exit_status 1 run_serial compare changed.json new.json
}
check "a stored solve matches a new one" test_compare

# test_plot FILE TEXT
test_plot() {
  run_serial plot "$1" --output page.html
  grep -qF "$2" page.html
}
check "plot draws a stored solve" test_plot solve.json "class='response'"
check "plot draws a stored benchmark" test_plot bench.json 'tasks'
check "plot draws a stored calibration" test_plot calibration.json "class='collective'"

test_predict() {
  run_serial predict --network calibration.json "$1" --ranks 2,8 --bandwidth 1e9 --mode serialized --report prediction.json
  assert_json prediction.json '[.runs[].ranks] == [2, 8],
    (.runs[] | .unknowns == $stored[0].runs[-1].unknowns, .seconds.exposed > 0)' --slurpfile stored "$1"
}
for report in solve bench; do
  check "predict starts from a stored $report" test_predict $report.json
done

test_network_option() {
  run_with_mpi 2 1 solve --mesh sphere:4 --network calibration.json --report run.json
  assert_json run.json .valid
}
check "a stored calibration guides a solve" test_network_option
