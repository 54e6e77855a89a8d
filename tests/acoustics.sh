#!/usr/bin/env bash
# Sound against the sphere's series, its refusals, its sweeps and its outputs.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

places=(--point '0,0,2' --point '1.2,0,-1' --point '0,1.01,0' --point '0.1,0.2,0.3' --polar xz --polar-steps 12)

# matches_series ERROR ITERATIONS OPTION...
matches_series() {
  run_with_mpi 2 1 solve --mesh sphere:16 --tolerance 1e-4 "${places[@]}" "${@:3}" --report run.json
  jq -L "$root/run/benchmark" 'include "series"; [series_errors]' run.json >errors.json
  assert_json errors.json ".[] | (.field, .far, .inner // empty | at_most($1)), (.iterations | at_most($2))"
}

resonances=(--wavenumber '1,3.14159265,4.4934')
check "soft, at the inner resonances" matches_series 0.01 20 --problem soft "${resonances[@]}"
check "hard, at the inner resonances" matches_series 0.01 20 --problem hard "${resonances[@]}"
check "soft, under a point source" matches_series 0.01 20 --problem soft --wavenumber 3 --source point:0,0,3
check "an impedance" matches_series 0.01 20 --problem hard --wavenumber 1,3 --impedance all=600,400
check "a pulsating sphere" matches_series 0.01 20 --problem hard --wavenumber 1,3.14159265 --velocity all=0.01
check "a dense fluid" matches_series 0.02 100 --problem transmission --wavenumber 2 \
  --inner-sound-speed 400 --inner-density 5
check "a weak scatterer" matches_series 0.02 100 --problem transmission --wavenumber 2 \
  --inner-sound-speed 344 --inner-density 1.207

# The errors of the entries must not show in a field that is a thousandth of the incident one.
weak_is_exact() {
  local case=(solve --mesh sphere:6 --problem transmission --wavenumber 2 --inner-sound-speed 343.3
    --inner-density 1.205 --polar xz)
  run_serial "${case[@]}" --tolerance 1e-7 --report exact.json
  run_serial "${case[@]}" --report run.json
  run_with_timeout "$MINIBEM" compare exact.json run.json
}
check "a weak scatterer keeps the tolerance" weak_is_exact

# rayleigh WAVENUMBERS OPTION...: far below the resonances, f / k^2 is a constant.
rayleigh() {
  run_serial solve --mesh sphere:4 --direction 0,0,-1 --tolerance 1e-3 --wavenumber "$@" --report run.json
  assert_json run.json '.runs | map(.far_field[0][0][0] / .wavenumber / .wavenumber) | .[0] as $first
    | $first < -0.1, (.[] | near($first; 0.005))'
}
fluid=(--problem transmission --inner-sound-speed 400 --inner-density)
check "a small hard body" rayleigh 0.03,1e-3,1e-6 --problem hard
check "a small fluid body" rayleigh 0.03,1e-3,1e-4 "${fluid[@]}" 2.5
check "a small fluid body of weaker contrast" rayleigh 0.03,1e-3,1e-4 "${fluid[@]}" 2.3
check "too small a body" assert_error 2 'ka = ' run_serial solve --mesh sphere:2 --wavenumber 1e-6 "${fluid[@]}" 2.5

# The two faces are mirror images.
source_on_a_wall() {
  run_serial solve --mesh cube:6 --problem hard --wavenumber 1 --source point:0.45,0.45,1 --source point:0.45,0.45,0 \
    --point 0.5,0.5,3 --point 0.5,0.5,-2 --report run.json
  assert_json run.json '.runs[0].pressure | .[0][0][0] as $top | .[1][1][0] | near($top; 1e-3)'
}
check "a source on a rigid wall" source_on_a_wall

# At a rigid face dp/dn vanishes, so the pressure hardly changes toward it.
near_the_surface() {
  run_serial solve --mesh cube:6 --problem hard --wavenumber 2 --point 0.4,0.45,1.0001 --point 0.4,0.45,1.000001 \
    --point 0.4,0.45,1 --point 0.4,0.45,0.9999 --report run.json >out
  grep 'inside a body' out
  assert_json run.json '.runs[0].pressure[0] | .[3] == null, (.[0][0] as $far | .[1:3][][0] | near($far; 1e-4))'
}
check "the pressure is continuous up to the surface, and absent inside" near_the_surface

ball=(solve --mesh sphere:2 --wavenumber 1)
check "a source inside a body" assert_error 2 '\(0, 0, 0.1\) is inside' run_on_three_ranks "${ball[@]}" --problem soft --source point:0,0,0.1
check "a point too far away" assert_error 2 '1e\+30.* within' run_serial "${ball[@]}" --problem soft --point 1e30,0,0
check "a screen cannot be hard" assert_error 2 'closed.* at \(' run_on_three_ranks solve "$root/inputs/screen.ini" --problem hard
check "an unknown group" assert_error 2 "'cones'.*'cone', 'baffle', 'cabinet'" \
  run_on_three_ranks solve "$root/inputs/loudspeaker.ini" --velocity cones=1

test_latin1_group_name() {
  local name
  { printf 'g c\xf4ne\n' && "$tools/save" cube:1 obj; } >latin1.obj
  for name in $'c\xf4ne' $'c\xc3\xb4ne'; do
    run_serial solve --mesh latin1.obj --refine off --problem hard --wavenumber 1 --velocity "$name=1" --report run.json
    assert_json run.json '.options.velocity == ["c\u00f4ne=1"]'
  done
}
check "a Latin-1 group name matches in either encoding" test_latin1_group_name

# ---- Examples ----

# At 100 Hz the box is nearly a point source of its volume velocity: |f| = omega rho v A / (4 pi).
loudspeaker() {
  run_with_mpi 2 1 solve "$root/inputs/loudspeaker.ini" --tolerance 1e-3 --report speaker.json --csv speaker.csv >out
  grep -E '^Group +baffle: area 0.0447.*impedance 2000\+3000i' out
  assert_json speaker.json '(.runs[0].far_field[0][1] | hypot(.[0]; .[1]) | near(50 * 1.204 * 0.01 * 0.0161; 0.1)),
    (.runs[-1].pressure_level[0] | .[0] > .[1] + 6)'
}
check "the loudspeaker" loudspeaker

# Minnaert's frequency, for sound speeds: (c / a) sqrt(3 rho / rho_water) / (2 pi) = 3284 Hz.
bubble() {
  run_with_mpi 2 1 solve "$root/inputs/bubble.ini" --tolerance 1e-3 --report run.json
  assert_json run.json '.runs | max_by(.target_strength[0][0]).frequency == 3300'
}
check "the bubble" bubble

rigid_cube() {
  run_with_mpi 2 1 solve "$root/inputs/rigid_cube.ini" --tolerance 1e-3 --report run.json
  assert_json run.json '.runs[].pressure_level[0] | .[0] > .[1] + 3'
}
check "the rigid cube" rigid_cube

# ---- Sweeps ----

as_if_alone() {
  local case=(solve --mesh sphere:6 --problem hard --point '0,0,2')
  run_serial "${case[@]}" --wavenumber 1,4 --source point:3,0,0 --source plane:0,1,1 --report sweep.json
  run_serial "${case[@]}" --wavenumber 4 --source plane:0,1,1 --report run.json
  assert_json sweep.json '(.runs[1].pressure[1][0][0] | near($run[0].runs[0].pressure[0][0][0]; 1e-4)),
    (.runs | map(.edges_per_wavelength) | .[0] > 6, .[1] < 6)' \
    --slurpfile run run.json
}
check "a sweep of several sources gives what single runs do" as_if_alone

# ---- Outputs ----

levels() {
  assert_json speaker.json '.units.time_dependence == "exp(-i omega t)", (.runs[0] | .pressure_level[0][0] as $level
    | .pressure[0][0] | hypot(.[0]; .[1]) / (2 | sqrt) / 20e-6 | 20 * log10 | near($level; 1e-9))'
  assert_json <(sed -n '2s/"//gp' speaker.csv | jq -R 'split(",")') '.[:3] == ["100", "velocity", "pressure"],
    (.[6] | tonumber | near($run[0].runs[0].pressure[0][0][0]; 1e-12)), .[-2] == "exp(-i omega t)"' \
    --slurpfile run speaker.json
  run_serial plot speaker.json --output page.html
  [[ $(grep -c "class='polar'" page.html) == 1 && $(grep -c "class='response'" page.html) == 2 ]]
}
check "levels, CSV and plots" levels

# On a pulsating unit sphere, p = rho c v ik / (ik - 1).
surface() {
  run_serial solve --mesh sphere:8 --problem hard --wavenumber 1,2 --velocity all=1 --vtu ball.vtu
  grep -F 'file="ball_1.vtu"' ball.pvd
  read_vtu ball_0.vtu >vtu.json
  assert_json vtu.json '(.points | length) == 258, (.triangles | length) == 512,
    (.["pressure_real_Pa for velocity"][] | near(206.5; 0.02)),
    (.["pressure_imaginary_Pa for velocity"][] | near(-206.5; 0.02))'
}
with_meshio "meshio reads the pressure on the surface" surface
