#!/usr/bin/env bash
# `minibem plot`: the scaling figures, damaged reports, and the page as a browser reads it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

plot() { run_with_timeout "$MINIBEM" plot "$@" --output page.html; }

# occurs COUNT PATTERN [FILE]
occurs() {
  local found
  found=$({ grep -oE -- "$2" "${3:-page.html}" || (($? == 1)); } | wc -l)
  ((found == $1)) && return
  echo "found $2 $found times, expected $1" >&2
  return 1
}

# timed FILE RANKS SIZE SECONDS: the real benchmark's first run, with a known size and time.
# Its ranks have four threads on two cores.
timed() {
  jq --argjson ranks "$2" --argjson size "$3" --argjson seconds "$4" '
    .machine += {$ranks, nodes: $ranks, threads: 4, cores: 2, node_cores: 2} | .options.mesh = "mesh \($size)"
    | .runs |= [.[0] | .unknowns = 1000 * $size | .matrix_bytes = 1048576 * $size
                | .seconds.product = $seconds | .efficiency.parallel = 0.9]' bench.json >"$1"
}

# table CLASS: the cores, speed-up, global efficiency and serial fraction of each row.
table() {
  sed -n "/<table class='$1'>/,/<\/table>/p" page.html |
    awk -F '</td><td>|</td></tr>' '/<td>/ { print $3, $7, $8, ($9 == "" ? "-" : $9) }'
}

make_reports() {
  run_with_mpi 2 2 bench --mesh sphere:6 --mode serialized,tasks,polling --products 3 --report bench.json
  run_with_mpi 1 1 solve --mesh sphere:4 --report solve.json
}

# Amdahl's law with a serial fraction of 0.2 gives these times. Of two runs on the same cores the
# faster one counts.
strong_scaling() {
  timed a.json 1 1 10
  timed b.json 2 1 6
  timed slow.json 2 1 7
  timed c.json 4 1 4
  plot c.json slow.json a.json solve.json b.json
  diff <(table strong) <(printf '%s\n' '2 1.00 90.0 -' '4 1.67 75.0 20.0' '8 2.50 56.2 20.0')
  occurs 3 "<svg [^>]*class='scaling'"
  occurs 0 'Weak scaling'
}

weak_scaling() {
  timed a.json 1 1 10
  timed b.json 2 2 11
  timed c.json 4 4 13
  plot a.json b.json c.json
  diff <(table weak) <(printf '%s\n' '2 1.00 90.0 -' '4 1.82 81.8 -' '8 3.08 69.2 -')
  occurs 2 "<svg [^>]*class='scaling'"
  occurs 0 'Serial fraction'
  occurs 0 'Strong scaling'
}

test_factors() {
  timed a.json 1 1 10
  timed b.json 4 1 5
  jq '.runs[0].efficiency = {load_balance: 0.9, serialization: 1, transfer: 0.625, parallel: 0.5625}' b.json >c.json
  plot a.json c.json
  occurs 1 '<td>4</td><td>90.0</td><td>100.0</td><td>62.5</td><td>80.0</td><td>45.0</td>'
  occurs 1 'from 2 to 8 cores, the speed-up is 2.00 of an ideal 4. Global efficiency is 45%. Lowest factor: Transfer, 62%'
}

test_study_text() {
  jq '.runs[0] |= (.bytes_per_product = 1e6 | .seconds.communication_only = 0.1
    | .overlap = 0.9 | .overlap_uncertainty = 0.02)' bench.json >plain.json
  plot plain.json
  occurs 1 '<h1>bench, sphere:6'
  occurs 1 'sends 80 Mbit/s within one node'
  occurs 1 '<td>90.0% ±2.0</td>'
  occurs 0 Emulated
  jq '.study = {title: "<b>", heading: "<i>", conclusion: "<u>", emulated_bits_per_second: 9e7}' plain.json >study.json
  plot study.json
  occurs 4 '&#60;[biu]&#62;</(title|h1|h2|p)>'
  occurs 1 'Emulated link of 90 Mbit/s'
}

equal_cores() {
  timed a.json 2 1 10
  timed b.json 2 1 12
  timed c.json 2 2 20
  plot a.json b.json c.json
  occurs 0 ' scaling</h2>'
  occurs 3 "<svg [^>]*class='timeline'"
}

long_sweep() {
  jq '.runs |= [range(10) as $_ | .[0]]' solve.json >sweep.json
  plot sweep.json
  occurs 10 '<polyline'
}

test_incomplete_sweep() {
  run_serial solve --mesh sphere:2 --problem soft --frequency 10:30:3 --report sweep.json
  plot sweep.json
  occurs 0 INCOMPLETE
  jq '.complete = false | .valid = false | .runs |= .[:2]' sweep.json >interrupted.json
  plot interrupted.json
  occurs 1 'INCOMPLETE[^<]* 2 of 3 frequencies'
}

test_missing_figures() {
  timed a.json 1 1 10
  timed b.json 2 1 6
  jq 'del(.runs[].efficiency)' a.json >base.json
  jq '.runs[0] |= (.efficiency |= {transfer} | .capacitance.farads = [[null]])' solve.json >partial.json
  plot base.json b.json partial.json
  diff <(table strong) <(printf '%s\n' '2 1.00  -' '4 1.67  20.0')
  occurs 2 'Transfer</td>'
  occurs 1 'Load balance</td>'
  occurs 0 '>-?nan'
}

# Each kind of value in turn is replaced, everywhere below the top level, by something unfit.
damaged_reports() {
  local kind value files=()
  timed a.json 1 1 10
  for kind in number string array; do
    for value in null '"text"' '[[]]' 0 -1 1e308; do
      files+=("damaged-${#files[@]}.json")
      jq --slurp --arg kind "$kind" --argjson value "$value" '
        .[0].runs += .[1].runs | .[0]
        | (.machine, .options, .runs[]) |= walk(if type == $kind then $value else . end)' \
        bench.json solve.json >"${files[-1]}"
    done
  done
  plot a.json "${files[@]}"
  occurs 1 '</html>'
  occurs 0 "='[^']*\b(nan|inf)"
}

in_browser() {
  local name='<img src=x onerror=alert(1)>&amp;.json' options=(
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --log-level=3 --user-data-dir="$scratch/browser")
  ((EUID)) || options+=(--no-sandbox)
  jq '.options.mesh = "</p><script>" | .runs[0].mode = "</text></svg><script>"' solve.json >"$name"
  plot bench.json "$name"
  run_with_timeout "$1" "${options[@]}" --dump-dom "file://$scratch/page.html" >dom.html
  occurs 2 '<svg xmlns="[^"]*" class="timeline"' dom.html
  occurs 3 '>(serialized|tasks|polling), [a-z, ]+: [0-9.]+ ms</text>' dom.html
  occurs 3 '>rank 1</text>' dom.html
  occurs 2 '<table class="efficiency"' dom.html
  occurs 1 '<svg [^>]*class="convergence"' dom.html
  occurs 1 '<h2>&lt;img src=x onerror=alert\(1\)&gt;&amp;amp;\.json</h2>' dom.html
  occurs 0 '<(script|img|link)|href=|url\(' dom.html
}

check "plot: reports to draw" make_reports
check "plot: strong scaling follows Amdahl's law" strong_scaling
check "plot: weak scaling counts the matrix as work" weak_scaling
check "plot: POP's factors and the conclusion" test_factors
check "plot: the title, the link and a study's text" test_study_text
check "plot: equal core counts give no scaling" equal_cores
check "plot: every run of a long sweep is drawn" long_sweep
check "plot: an incomplete sweep is marked" test_incomplete_sweep
check "plot: missing figures are left out" test_missing_figures
check "plot: damaged reports are drawn as far as they go" damaged_reports
if browser=$(type -P chromium || type -P chromium-browser || type -P google-chrome); then
  check "plot: a browser finds the figures, and names stay text" in_browser "$browser"
else
  skip "plot: the page in a browser" "no Chromium on PATH"
fi
