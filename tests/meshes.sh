#!/usr/bin/env bash
# Meshes as people bring them: refinement, faults, limits, and the results of a capacitance.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

per_metre=1.11265005620e-10 # 4 pi eps0

# box NAME X Y Z: an OBJ group with a unit cube of 12 triangles, moved by X, Y and Z.
box() {
  echo "g $1"
  "$tools/save" cube:1 obj | awk -v x="$2" -v y="$3" -v z="$4" '
    $1 == "v" { print "v", $2 + x, $3 + y, $4 + z }
    $1 == "f" { print "f", $2 - 9, $3 - 9, $4 - 9 }'
}

# ---- Refinement ----

"$tools/save" cube:1 stl >cube.stl
"$tools/save" cube:1 stl-binary 1 2 3 >cuboid.stl
printf 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n' >plate.obj

# refines MESH EXACT [ACCURACY]
refines() {
  run_with_mpi 2 1 solve --mesh "$1" ${3:+--accuracy "$3"} --report run.json | grep 'estimated'
  assert_json run.json ".runs[0] | (.capacitance.farads[0][0] / $per_metre / $2 - 1 | fabs) as \$error
    | (\$error, .discretisation_error | at_most(${3:-1e-3})), \$error <= 2 * .discretisation_error"
}
check "a cube of 12 triangles" refines cube.stl 0.66067815
check "a plate of 2 triangles" refines plate.obj 0.3667874
check "a cuboid of 12 triangles" refines cuboid.stl 1.275784
check "a cube to a tighter accuracy" refines cube.stl 0.66067815 3e-4

# Kirchhoff's edge correction gives the factor.
thin_gap() {
  write_plates_mesh 2 1 0.001 gap.obj
  run_with_mpi 2 1 solve --mesh gap.obj --report run.json
  assert_json run.json '.runs[0].capacitance.farads | (.[0][0] - .[0][1]) / 2 | near(1.006 * 8.8541878e-9; 2e-3)'
}
check "plates a thousandth of their width apart" thin_gap

test_film() {
  write_plates_mesh 1 1 1e-6 film.obj
  run_serial solve --mesh film.obj --report run.json
  assert_json run.json '.runs[0].capacitance.farads | .[0][0], -.[0][1] | near(8.8541878e-6; 1e-3)'
}
check "plates a millionth of their width apart" test_film

hard_cube() {
  local case=(solve --problem hard --wavenumber 10 --polar xz --point '0.5,0.5,-0.5'
    --point '0.5,0.5,1.5' --point '2,0.5,0.5' --tolerance 1e-3)
  run_with_mpi 2 1 "${case[@]}" --mesh cube.stl --report coarse.json
  run_with_mpi 2 1 "${case[@]}" --mesh "cube:$1" --report fine.json
  jq --slurpfile coarse coarse.json '.mesh = $coarse[0].mesh' fine.json >same.json
  run_with_timeout "$MINIBEM" compare coarse.json same.json --tolerance 0.02
}
check "a hard cube of 12 triangles at k = 10" hard_cube "$([[ -n ${LONG:-} ]] && echo 48 || echo 24)"

each_frequency() {
  run_serial solve --mesh plate.obj --problem soft --wavenumber 40,1,20 --tolerance 1e-3 --report run.json
  assert_json run.json '.runs | .[1].triangles < .[2].triangles, .[2].triangles < .[0].triangles'
}
check "each frequency has a mesh of its own" each_frequency

# At the centre of a small square piston of side a in a baffle, |p| = omega rho v a 2 asinh(1) / pi.
small_piston() {
  "$tools/save" cube:25 obj | awk '$1 == "v" { near[++n] = $4 == 1 && ($2 - 0.5)^2 + ($3 - 0.5)^2 < 1e-3 }
    $1 == "f" { print "g", (near[$2] && near[$3] && near[$4] ? "piston" : "box") } 1' >piston.obj
  run_with_mpi 2 1 solve --mesh piston.obj --problem hard --frequency 10 --velocity piston=1 --density 1.2 \
    --point 0.5,0.5,1.000001 --tolerance 1e-3 --report run.json
  assert_json run.json '.runs[0].pressure[0][0] | hypot(.[0]; .[1]) | near(1.6923; 0.03)'
}
check "a small piston is resolved" small_piston

distant_body() {
  local mesh
  "$tools/save" cube:1 obj 0.02 0.02 0.02 >small.obj
  { cat small.obj && box large 100 0 0; } >both.obj
  for mesh in small both; do
    run_with_mpi 2 1 solve --mesh $mesh.obj --problem soft --wavenumber 0.1 --point 0.01,0.01,0.021 --tolerance 1e-3 \
      --report $mesh.json
  done
  assert_json both.json 'def size: .runs[0].pressure[0][0] | hypot(.[0]; .[1]); size | near($small[0] | size; 0.02)' \
    --slurpfile small small.json
}
check "a distant body leaves a small one resolved" distant_body

rough_shape() {
  run_serial solve --mesh sphere:2 --problem soft --wavenumber 3 | grep 'resolves only up to'
}
check "an unrefined mesh says that it is too coarse" rough_shape

"$tools/save" cube:1 stl 300 200 100 >millimetres.stl
for hertz in 1000 20000; do
  check "millimetres read as metres, at $hertz Hz" assert_error "$((hertz > 1000 ? 2 : 3))" 'check its unit' \
    run_on_three_ranks solve --mesh millimetres.stl --problem hard --frequency $hertz
done

# ---- Faults ----

{ box a 0 0 0 && box b 0.5 0.25 0.25; } >crossing.obj
{ box a 0 0 0 && box b 1 0.25 0.25; } >touching.obj
{ box a 0 0 0 && box b 1 1 0; } >edge.obj
{ box a 0 0 0 && box b 1 1 1; } >corner.obj
{ box a 0 0 0 && box b 1.00001 0.25 0.25; } >apart.obj
{ box a 0 0 0 && box b 5 0 0; } | sed '$d' >holed.obj
printf '%s\n' 'v '{'0 0 0','1 0 0','0 1 0','0 0 1','0.5 0 0'} 'f '{'1 3 2','2 3 4','1 4 3','1 5 4','5 2 4'} >seam.obj

# finds MESH KINDS X-FROM X-TO [PROBLEM]: in millimetres, so that the place must follow the unit.
finds() {
  run_serial check --mesh "$1" --unit mm --problem "${5:-soft}" --report check.json >out
  assert_json check.json ".mesh.faults | map(.kind) == $2, (.[].at[0] * 1000 | . > $3 - 1e-6 and . < $4 + 1e-6)"
  [[ $(grep -c '^Fault .* at (' out) == $(jq length <<<"$2") ]]
}
check "check finds crossing bodies" finds crossing.obj '["contact"]' 0.5 1
check "check finds touching bodies" finds touching.obj '["contact"]' 1 1
check "check finds a non-manifold edge" finds edge.obj '["junction"]' 1 1
check "check finds a common vertex" finds corner.obj '["pinch"]' 1 1
check "check finds a hole" finds holed.obj '["rim"]' 5 6
check "check finds a T-junction" finds seam.obj '["rim", "crack", "crack"]' 0 1 capacitance
check "a narrow gap is no fault" finds apart.obj '[]' 0 0

test_crack_count_is_linear() {
  awk 'BEGIN { print "v 0 0 0\nv 0 0 1"; for (i = 0; i < 50; i++) print "v 1", i * 1e-4, "0.5\nf 1 2 -1" }' >book.obj
  run_serial check --mesh book.obj --report check.json
  assert_json check.json '[.mesh.faults[] | select(.kind == "crack").count] == [49, 49]'
}
check "each of many parallel open edges counts as one crack" test_crack_count_is_linear

while read -r mesh pattern options; do
  read -ra options <<<"$options"
  check "solve stops at $mesh ${options[*]}" assert_error 2 "$pattern" run_on_three_ranks solve --mesh "$mesh" "${options[@]}"
  check "check fails $mesh ${options[*]}" assert_error 1 "$pattern" run_serial check --mesh "$mesh" "${options[@]}"
done <<'END'
crossing.obj bodies.1.and.2.*at.\(
touching.obj 'a'.and.'b'.*at.\(1, --conductors groups
corner.obj share.only.the.vertex.at.\(1,.1,.1\)
corner.obj 'a'.and.'b'.*\(1,.1,.1\) --conductors groups --refine off
corner.obj 'a'.and.'b'.*\(1,.1,.1\) --conductors groups
crossing.obj bodies.1.and.2.*at.\( --problem hard --frequency 10
edge.obj non-manifold.*\(1,.1,.0.5\) --problem hard --frequency 10
seam.obj T-junction.*at.\([01],.0,.0\) --problem soft --frequency 10
holed.obj hole.of.3.open.edges.at.\([56] --problem hard --frequency 10
END

test_pinch_in_one_group() {
  { box a 0 0 0 && box a 1 1 1; } >one_group.obj
  run_serial check --mesh one_group.obj --conductors groups
}
check "bodies that share a vertex may be one group" test_pinch_in_one_group

test_nonconforming_patches() {
  printf '%s\n' 'v '{'0 0 0','1 0 0','0.5 1 0','0.5 0 0','0.5 -1 0'} 'f '{'1 2 3','1 5 4','4 5 2'} >patches.obj
  run_serial check --mesh patches.obj
}
check "patches that meet in a T-junction are one conductor" test_nonconforming_patches

# Quadratic searches would take many minutes on these 200,000 oblique triangles.
test_large_mesh() {
  awk -v shape="$1" 'function put_vertex(x, y, z) { printf "v %.17g %.17g %.17g\n", x + y + z, x - y + z, x - 2 * z }
    BEGIN {
      for (i = 0; shape == "cylinder" && i < 2; i++) put_vertex(0, 0, i)
      for (i = 0; shape == "cylinder" && i <= 50000; i++) {
        for (z = 0; z < 2; z++) put_vertex(cos(i / 8000), sin(i / 8000), z)
        if (i) print "f 1 -4 -2\nf 2 -3 -1\nf -4 -2 -1 -3"
      }
      for (r = 1; shape == "shells" && r <= 50000; r++) {
        put_vertex(r, r, r); put_vertex(r, -r, -r); put_vertex(-r, r, -r); put_vertex(-r, -r, r)
        print "f -1 -2 -3\nf -1 -2 -4\nf -1 -3 -4\nf -2 -3 -4"
      } }' >large.obj
  run_serial check --mesh large.obj
}
check "check finishes on fans and long slivers" test_large_mesh cylinder
check "check finishes on nested bodies" test_large_mesh shells

# Two cubes that overlap by half are a cuboid.
unites() {
  { box a 0 0 0 && box a 0.5 0 0; } >overlapping.obj
  "$tools/save" cube:1 obj 1.5 1 1 >union.obj
  local mesh
  for mesh in overlapping union; do
    run_with_mpi 2 1 solve --mesh $mesh.obj --tolerance 1e-3 "${@:2}" --report $mesh.json
  done
  jq --slurpfile union union.json '.mesh = $union[0].mesh' overlapping.json >same.json
  run_with_timeout "$MINIBEM" compare union.json same.json --tolerance "$1"
}
check "a conductor may overlap itself" unites 0.01 --conductors groups --accuracy 0.01
check "soft bodies may overlap" unites 0.02 --problem soft --wavenumber 5 --polar xz

describes() {
  run_on_three_ranks check "$root/inputs/loudspeaker.ini" --report check.json >out
  grep -E '^Group +cone: area 0.016' out
  run_serial solve "$root/inputs/loudspeaker.ini" --frequency 1000 --report run.json
  assert_json check.json '.valid, (.mesh | .faults == [], (.size | near(0.4224; 1e-3)),
      (.highest_frequency * .longest_edge | near(343 / 6; 1e-9)), .worst_triangle.aspect > 8),
    (.estimate | .unknowns == $run[0].runs[0].unknowns,
      (.matrix_bytes | near($run[0].runs[0].matrix_bytes; 0.3)))' --slurpfile run run.json
}
check "check describes a mesh, and foresees its memory" describes

# ---- Formats and limits ----

formats_agree() {
  local format
  run_serial solve --mesh cube:3 --report shape.json
  for format in obj {ply,stl,msh2,msh4}{,-binary}; do
    "$tools/save" cube:3 "$format" >"cube.${format:0:3}"
    run_serial solve --mesh "cube.${format:0:3}" --refine off --report file.json
    run_with_timeout "$MINIBEM" compare shape.json file.json
  done
}
check "every format gives the built-in shape's answer" formats_agree

nodes='$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n'
printf '%b' '$MeshFormat\n2.2 0 8\n$EndMeshFormat\n' "$nodes" \
  '$Elements\n2\n1 2 2 1 1 1 3 2\n2 4 2 2 1 1 2 3 4\n$EndElements\n' >face.msh
check "a volume with one tagged face is not taken for that face" assert_error 2 'volume elements' run_serial solve --mesh face.msh

printf '%b' '$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n2 1 "skin"\n2 2 "cone"\n$EndPhysicalNames\n' \
  '$Entities\n0 0 2 0\n1 0 0 0 1 1 1 1 1 0\n2 0 0 0 1 1 1 2 1 2 0\n$EndEntities\n' \
  '$Nodes\n1 4 1 4\n2 1 0 4\n1\n2\n3\n4\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n$EndNodes\n' \
  '$Elements\n2 4 1 4\n2 1 2 3\n1 1 3 2\n2 1 2 4\n3 1 4 3\n2 2 2 1\n4 2 3 4\n$EndElements\n' >nested.msh
nested=(--mesh nested.msh --problem hard --frequency 10 --refine off)

test_nested_groups() {
  run_serial check "${nested[@]}" >out
  grep -E '^Group +cone .*: area 0.866' out
  grep -E '^Group +skin .*: area 2.366' out
  run_serial solve "${nested[@]}" --velocity all=3 --velocity skin=1 --velocity 2=1 --report run.json
  assert_json run.json '.conditions | (map(.area) | add | near(2.366; 1e-3)), .[].velocity == [1, 0]'
}
check "a triangle in two groups belongs to both" test_nested_groups
check "conflicting conditions on a triangle" assert_error 2 "'cone=2' contradicts 'skin=1'" \
  run_serial solve "${nested[@]}" --velocity skin=1 --velocity cone=2
check "overlapping groups are not conductors" assert_error 2 "'skin' and 'cone' share" \
  run_serial solve --mesh nested.msh --conductors groups --refine off

test_materials_within_conductor() {
  { box a 0 0 0 | sed '/^f/ s/^/usemtl tin\n/; $ s/tin/gold/' && box b 2 0 0; } >materials.obj
  run_serial solve --mesh materials.obj --conductors groups --refine off --report run.json
  assert_json run.json '.mesh.groups == 3, .runs[0].capacitance.names == ["a", "b"]'
}
check "materials do not split a conductor" test_materials_within_conductor

test_weld_tolerance() {
  write_plates_mesh 1 1 0.001 gap.obj
  run_serial check --mesh gap.obj --unit mm --weld-tolerance 0 | grep '2 bodies'
  run_serial check --mesh gap.obj --unit mm --weld-tolerance 2e-6 | grep '1 body'
}
check "--weld-tolerance is in metres" test_weld_tolerance

# test_rank_mismatch SED-SCRIPT: each rank has a file of the same name, in its own directory.
test_rank_mismatch() {
  mkdir -p rank0 rank1
  box a 0 0 0 | tee rank0/part.obj | sed "$1" >rank1/part.obj
  local command=("$MINIBEM" check --mesh part.obj)
  OMP_NUM_THREADS=1 OMPI_MCA_orte_execute_quiet=1 assert_error 2 'mesh differs between rank 0 and rank 1' \
    run_with_timeout "${mpirun[@]}" -n 1 -wdir "$scratch/rank0" "${command[@]}" : -n 1 -wdir "$scratch/rank1" "${command[@]}"
}
check "ranks that read different coordinates" test_rank_mismatch 's/^v 1 1 1/v 1 1 1.001/'
check "ranks that read different names" test_rank_mismatch 's/^g a/g b/'

# AddressSanitizer reserves more address space than any cap.
test_oversized_header() {
  printf '%b' "$2" >"$1"
  [[ ${CFLAGS:-} == *sanitize* ]] || ulimit -v 2000000
  assert_error 2 "$1" run_serial check --mesh "$1"
}
check "a Gmsh header that claims too much" test_oversized_header huge.msh \
  '$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n400000000\n1 0 0 0\n'
check "a PLY header that claims too much" test_oversized_header huge.ply \
  'ply\nformat ascii 1.0\nelement vertex 400000000\nproperty float x\nproperty float y\nproperty float z\nend_header\n'
check "an STL header that claims too much" test_oversized_header huge.stl "$(printf '%80s' '')\\xff\\xff\\xff\\x0f\\0\\0"
check "a shape past the limit" assert_error 3 triangles run_serial check --mesh sphere:100000

# ---- Results ----

# The image series for two unit spheres whose centres are 3 apart.
two_spheres() {
  "$tools/save" sphere:24 obj >one.obj
  { cat one.obj && awk '$1 == "v" { n++; $2 += 3 } $1 == "f" { $2 += n; $3 += n; $4 += n } 1' one.obj; } >two.obj
  run_with_mpi 2 1 solve --mesh two.obj --refine off --point 0,0,0.5 --point 0,0,1000 --report run.json
  assert_json run.json ".runs[0] | (.capacitance | (.farads[0][0] / $per_metre | near(1.1462874; 2e-3)),
      (.farads[1][0] / $per_metre | near(-0.3890831; 3e-3)), .circuit[0][1] == -.farads[0][1],
      (.circuit[1][1] / $per_metre | near(0.7572043; 2e-3)), (.asymmetry, .wrong_sign | at_most(1e-5))),
    (.potential | (.[0][0] | near(1; 1e-4)), (.[1][0] | fabs | at_most(1e-4)), (.[0][1] | near(7.572e-4; 2e-3)))"
}
check "two spheres match the image series" two_spheres

odd='=1+"<b>&'
{ box "$odd" 0 0 0 && box "it's" 2 0 0; } >names.obj

names_stay_text() {
  run_serial solve --mesh names.obj --conductors groups --refine off --report run.json --csv run.csv --vtu run.vtu
  assert_json run.json '.runs[0].capacitance.names == [$odd, "it\u0027s"]' --arg odd "$odd"
  grep -F "maxwell,\"'=1+\"\"<b>&\",\"it's\"," run.csv
  run_serial plot run.json --output page.html
  grep -F '<td>=1+&#34;&#60;b&#62;&#38;</td>' page.html
}
check "group names stay text" names_stay_text

# Each triangle has the area 1/2.
charges_add_up() {
  read_vtu run.vtu >vtu.json
  assert_json vtu.json '(.triangles | length) == 24, .["group \($odd)"] == [0],
    (.["charge_density_C_per_m2 for 1 V on \($odd)"][:12] | add / 2
     | near($run[0].runs[0].capacitance.farads[0][0]; 1e-4))' --arg odd "$odd" --slurpfile run run.json
}
with_meshio "meshio reads the charges and the names" charges_add_up
