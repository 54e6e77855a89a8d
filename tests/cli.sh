#!/usr/bin/env bash
# The command line, case files, point lists, bad input, and ranks with different input.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

ball=(--mesh sphere:2)

# assert_refused STATUS PATTERN ARGUMENT...: on one rank and on three, and no file appears.
assert_refused() {
  rm -rf output_directory && mkdir output_directory
  assert_error "$1" "$2" run_serial solve --report output_directory/report.json "${@:3}"
  assert_error "$1" "$2" run_on_three_ranks solve --report output_directory/report.json "${@:3}"
  rmdir output_directory
}

# ---- Bad input ----

: >empty.stl
head -c 300 "$root/inputs/meshes/two_cubes.msh" >truncated.msh
printf '%s\n' 'solid a' 'facet normal 0 0 1' 'outer loop' 'vertex 0 0 0' 'vertex 1 0 0' \
  'vertex 0 nan 0' endloop endfacet 'endsolid a' >nan.stl

check "an unknown option" assert_refused 2 "'--mash'" --mash sphere:2
check "a malformed number" assert_refused 2 "tolerance.*'1e-5x'" "${ball[@]}" --tolerance 1e-5x
check "a missing mesh" assert_refused 2 absent.stl --mesh absent.stl
check "an empty mesh" assert_refused 2 empty.stl --mesh empty.stl
check "a truncated mesh" assert_refused 2 truncated.msh --mesh truncated.msh
check "a NaN coordinate" assert_refused 2 nan.stl --mesh nan.stl
check "a matrix too large for memory" assert_refused 3 memory --mesh sphere:400 --matrix dense
check "a missing case file" assert_refused 2 absent.ini absent.ini
check "an unknown command" assert_error 2 "'slove'" run_on_three_ranks slove

while read -r -a words; do
  check "refuses ${words[*]:1}" assert_error 2 "${words[0]}" run_serial "${words[@]:1}"
done <<'END'
--mesh solve
--mesh solve --mesh
'b.ini' solve a.ini b.ini
serialized solve --mesh sphere:2 --mode fast
1e-12 solve --mesh sphere:2 --tolerance 1e-12
'2.5' solve --mesh sphere:2 --chunks 2.5
contradicts solve --mesh sphere:2 --unit mm --unit cm
capacitance solve --mesh sphere:2 --frequency 100
--products solve --mesh sphere:2 --products 3
--sound-speed bench --mesh sphere:2 --sound-speed 1500
--inner-density solve --mesh sphere:2 --problem transmission --frequency 1 --inner-sound-speed 1
hard solve --mesh sphere:2 --problem soft --frequency 1 --velocity all=1
GROUP=RE solve --mesh sphere:2 --problem hard --frequency 1 --velocity 1
'1.2i' solve --mesh sphere:2 --problem hard --frequency 1 --velocity all=1+2i
decimal solve --mesh sphere:2 --problem hard --frequency 1 --velocity all=0,001
zero solve --mesh sphere:2 --problem hard --frequency 1 --impedance all=0
contradicts solve --mesh sphere:2 --problem hard --frequency 1 --velocity all=1 --velocity all=2
--point bench --mesh sphere:2 --point 0,0,2
--frequency solve --mesh sphere:2 --problem soft
nan solve --mesh sphere:2 --problem soft --frequency nan
COUNT solve --mesh sphere:2 --problem soft --frequency 1:2
two solve --mesh sphere:2 --problem soft --frequency 1 --wavenumber 1
0,0,0 solve --mesh sphere:2 --problem soft --frequency 1 --source plane:0,0,0
'1,2' solve --mesh sphere:2 --problem soft --frequency 1 --point 1,2
END

test_no_convergence() {
  assert_error 1 . "$1" solve --mesh cube:3 --max-iterations 1 --report stopped.json
  [[ $(tail -n 1 out) == INVALID ]]
  assert_json stopped.json '.valid == false, .runs[0].valid == false'
  rm stopped.json
}
check "no convergence is INVALID" test_no_convergence run_serial
check "no convergence is INVALID on three ranks" test_no_convergence run_on_three_ranks

test_failing_frequency() {
  assert_error 1 'of 2 frequencies' run_on_three_ranks solve --mesh cube:3 --problem soft --wavenumber 0.1,1e30 \
    --direction 0,0,1 --report sweep.json
  assert_json sweep.json '.valid == false, [.runs[].valid] == [true, false], (.runs[0] | has("far_field"))'
}
check "a failing frequency does not lose the others" test_failing_frequency

test_help() {
  run_on_three_ranks --version >out
  [[ $(<out) =~ ^minibem\ [0-9.]+$ ]]
  for command in $(run_serial --help | awk '/^  minibem [a-z]/ { print $2 }'); do
    grep -F "\`minibem $command" "$root/docs/options.md"
    for option in $(run_serial "$command" --help | grep -oE '^  --[a-z-]+'); do
      grep -F -- "\`$option\`" "$root/docs/options.md"
    done
  done
}
check "the manual has every option of the help" test_help

# ---- Case files and point lists ----

test_case_file_variants() {
  mkdir cases
  cp "$root/inputs/meshes/plate.stl" 'cases/a #1.stl'
  printf '\xef\xbb\xbf; title\r\n[case]\r\nMESH\t=\t"a #1.stl" # comment\r\n\r\n' >cases/odd.ini
  printf '  Problem: Soft\r\n  sound_speed = 340 ; m/s\r\nfrequency = 1\r\npoint = 9,9,9\r\n' >>cases/odd.ini
  printf 'direction = 0,%300s0,2\r\nreport = odd.json' '' >>cases/odd.ini
  run_on_three_ranks solve cases/odd.ini --wavenumber=1:2:3 --point 1,2,3 --point -1,2,3
  assert_json cases/odd.json '.options.mesh == "cases/a #1.stl", .options["sound-speed"] == 340,
    [.runs[].wavenumber] == [1, 1.5, 2], .points == [[1, 2, 3], [-1, 2, 3]], .directions == [[0, 0, 1]]'
}
check "a case file's spelling changes nothing, and the command line overrides it" test_case_file_variants

# assert_file_error PATTERN TEXT ARGUMENT...: the file's name is the last argument.
assert_file_error() {
  printf '%b' "$2" >bad.txt
  assert_error 2 "bad.txt$1" run_serial solve "${@:3}" bad.txt
}
check "a case file with two meshes" assert_file_error ":3: .*cube:2" 'mesh = sphere:2\n\nmesh = cube:2'
check "a case file with a bare word" assert_file_error ":2: .*'soft'" 'mesh = sphere:2\nsoft\nmash = 1'
check "a case file with a decimal comma" assert_file_error ":1: .*0,001" 'tolerance = 0,001\nmesh = cube:1'
check "a case file that forgets its problem" assert_file_error ":2: frequency" 'mesh = cube:1\nfrequency = 9'
check "a case file in UTF-16" assert_file_error ".*UTF-8" '\xff\xfem\0e\0s\0h\0'

# Each row is a pattern of the message, and lines of a case file.
while IFS='|' read -r pattern text; do
  check "refuses the case file $text" assert_file_error ":1: .*$pattern" "$text\nmesh = cube:1\nproblem = hard"
done <<'END'
comment or a further value.*20 # 40.*commas|frequency = 20 ; 40 ; 60
further value|frequency = 20 ;31,5
further value|point = 0,0,2 ; 0,0,3 # two microphones\nfrequency = 1
further value|polar = xy ; xz\nfrequency = 1
further value|velocity = all=1 ; rim=2\nfrequency = 1
comment or another option|frequency = 20 ; unit = mm
value or another option|report = r.json unit = mm
section or an option|[unit = mm]
'unit mm'|[run] unit mm
31\.5 .*31\.0,5|frequency = 31,5
0\.5 .*0\.0,5|velocity = all=0,5\nfrequency = 1
END

for list in 31,5 25,31,5,40 31,5,63 '31,5, 63' '31,5;63' 2,5 3,14 1,000 1,500 12,500 1,5e3 100,05; do
  check "refuses the list $list" assert_error 2 'decimal comma or two list items' \
    run_serial solve "${ball[@]}" --problem soft --frequency "$list"
done
for number in 0,5 -1,5 0,001 0,50 1,500 412,972 2,5e-3; do
  check "refuses the complex number $number" assert_error 2 'decimal comma or a real and an imaginary part' \
    run_serial solve "${ball[@]}" --problem hard --frequency 1 --impedance "all=$number"
done

# assert_options TEXT FILTER: the options that these lines of a case file give.
assert_options() {
  printf 'mesh = cube:1\nproblem = hard\n%b' "$1" >case.ini
  run_serial check case.ini --report case.json
  assert_json case.json ".options | $2"
}
while IFS='|' read -r text filter; do
  check "reads the case file $text" assert_options "$text" "$filter"
done <<'END'
[run] unit = mm ; of the CAD model\n[a] ; unit = cm\n[b]# c|.unit == "mm"
frequency = 20 ; note\ntolerance = 1e-3 ; 1e-4|.frequency == [20], .tolerance == 1e-3
frequency = 20 # 40\nimpedance = all=10,110|.frequency == [20], .impedance == ["all=10,110"]
frequency = 10 ; 0.01 kHz\nvelocity = all=0.0,5|.frequency == [10], .velocity == ["all=0.0,5"]
frequency = 20;40; 60\nvelocity = all=1,0|.frequency == [20, 40, 60]
frequency = 100,200\nvelocity = all=0, 5|.frequency == [100, 200]
frequency = 31, 5\nimpedance = all=0,400|.frequency == [31, 5]
frequency = 31.0,5\nvelocity = all=1e-3,1|.frequency == [31, 5]
frequency = 63,125|.frequency == [63, 125]
frequency = 100,50,25|.frequency == [100, 50, 25]
frequency = 1,2,5,10|.frequency == [1, 2, 5, 10]
END

# assert_points TEXT [RUNNER]
assert_points() {
  printf '%b' "$1" >points.csv
  "${2:-run_serial}" solve --mesh cube:1 --points points.csv --report points.json
  assert_json points.json '.points == [[1.5, -2, 3], [0, 0, 0.25]]'
}
check "a point list on three ranks" assert_points '1.5 -2 3\n0 0 0.25' run_on_three_ranks
while IFS= read -r text; do
  check "reads the point list $text" assert_points "$text"
done <<'END'
Array 2, 5 cm high\r\n\r\n"X","Y","Z"\r\n1.5, -2, 3\r\n0,0,.25,\r\n
Exported 2024-05-01 12:00\nRun 2 - hall\n,1.5,-2,3\n,0,0,.25
x;y;z\n1,5;-2;3\n;;\n0;0;0,250
# m\n 1.5\t-2   3 # one\n0 0 2.5e-1\n
1,5 \xe2\x88\x922 3\xc2\xa0\n0\t\t0\t0,25
2\n101 1.5 -2 3\n102 0 0 0.25
7 1.5 -2.0 3.0\n20 0.0 0.0 0.25
1.5,-2,3,front mic (reference)\n0,0,0.25,
front left mic 1.5 -2 3\nrear 0 0 0.25
"a, b; #1",1.5,-2,3\n"c",0,0,0.25
mic #1,1.5,-2,3\nmic #2,0,0,0.25
1,front,1.5,-2,3\n2,rear,0,0,0.25
# z y x\n3 -2 1.5\n0.25 0 0
# columns: y [m] x [m] z [m]\n-2 1.5 3\n0 0 0.25
name;posZ;posX;weight;posY\n7;3;1,5;n/a;-2\nb;0,25;0;1;0
nx,ny,nz,x,y,z\n0,0,1,1.5,-2,3\n0,0,1,0,0,0.25
x,y,z,weight,label\nm,m,m,,\n1.5,-2,3,1,\n0,0,0.25
x (east),y (north),z (up)\n1.5,-2,3\n0,0,0.25
VOXEL CENTRES\nx (E),y (N),z (U)\n1.5,-2,3 # bearing\n0,0,0.25
x (global),y (global),z (global)\n1.5,-2,3\n0,0,0.25
z,y,x\n3,-2,1.5\n\xef\xbb\xbfz,y,x\n0.25,0,0
END

for text in '1,5,2,5,3,5' '1,500;2;3' '1,2,3o' '1,,2,3' '1 2 nan' '#REF!,2,3' '####,2,3' '1,2' 'n/a,n/a,n/a' \
  'front mic,n/a,2' 'front left mic 0 2' 'front,,,2' 'left,1 m,2 m,3 m' '1,0,0,n/a' '0 0 200 mm' '0.5 0 2 94' \
  'x (mm),y (mm),z (mm)' 'Pos X [mm];Pos Y [mm];Pos Z [mm]' '# x y z in cm' 'x_in y_in z_in' 'xmm,ymm,zmm' \
  '# unit: in' 'r,theta,phi' 'r,az,el' 'radius angle height' 'y,x,height' 'id,x,y' 'range,heading,depth' \
  'posXmm,posYmm,posZmm' 'x (1e-3 m),y (1e-3 m),z (1e-3 m)' 'x("),y("),z(")' 'x [nmi] y [nmi] z [nmi]' '0 0 200 # mm'; do
  check "refuses the point list $text" assert_file_error ":1: " "$text\n4,5,6" "${ball[@]}" --points
done
while IFS='|' read -r pattern text; do
  check "refuses the point list $text" assert_file_error "$pattern" "$text" "${ball[@]}" --points
done <<'END'
 declares 3 points, but contains 2|3\n0 0 2\n0 0 3
: X is either|1 0 0 1\n2 0 0 2
: X is either|0 0 2 94.1
:3: .*summary row|a,0,0,2\nb,0,0,3\nTotal,0,0,5
:2: .*not clearly an index|0 0 2 94\n10 0 2 88
:2: .*expected 4 numbers, found 3|1 0 0 2\n2 0 3
:2: .*title or a labelled point|Grid 10 20 30\n0 0 2
:2: .*4 columns, but the row has 3|id,x,y,z\n1,0,2
:2: .*4 columns, but the row has 1|name,x,y,z\nfront,,,\nrear,0,0,2
:3: .*4 columns, but the row has 3|x y z weight\n0 0 2 1\n0 2 1
:3: .*3 columns, but the row has 4|x,y,z\n0,0,2\n0,0,2,5
:2: .*between tabs|x\ty\tz\tweight\n0\t\t2\t1
:2: .*6 columns, but the row has 3|# rotated about z, then y, x\n0 0 2
:2: .*contradicts|0 0 2\n# z y x\n0 0 3
:2: .*'mm'|x,y,z,unit\n0,0,200,mm
END

# ---- Ranks with different input ----

# run_in_two_directories ARGUMENT...: rank 0 runs in rank0/ and rank 1 in rank1/. RANK in an
# argument becomes the rank.
run_in_two_directories() {
  OMP_NUM_THREADS=1 OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_mpi_yield_when_idle=1 run_with_timeout "${mpirun[@]}" \
    -n 1 -wdir "$PWD/rank0" "$MINIBEM" "${@//RANK/0}" : -n 1 -wdir "$PWD/rank1" "$MINIBEM" "${@//RANK/1}"
}
mkdir rank0 rank1
run_with_mpi 2 1 calibrate --report rank0/same0.json >/dev/null
jq -c . rank0/same0.json >rank1/same1.json
cp rank0/same0.json rank0/different.json
jq '(.. | .bandwidth? | numbers) *= 2' rank0/same0.json >rank1/different.json
printf 'mesh = cube:1\npoint = 0,0,2\n' | tee rank0/{same0,different,only}.ini >/dev/null
printf '# a copy\npoint = 0 0 2.0\nmesh: cube:1\n' >rank1/same1.ini
printf 'mesh = cube:1\npoint = 0,0,3\n' >rank1/different.ini
printf '0 0 2\n' | tee rank0/{same0,different,only,malformed}.csv >/dev/null
printf 'x,y,z\n0,0,2\n' >rank1/same1.csv
printf '0 0 3\n' >rank1/different.csv
printf '0 0\n' >rank1/malformed.csv

check "ranks may read the same values from different paths" \
  run_in_two_directories solve sameRANK.ini --points sameRANK.csv --network sameRANK.json --report ../rankRANK/r.json
while read -r -a words; do
  check "refuses ranks that differ in ${words[*]:1}" assert_error 2 "${words[0]}" \
    run_in_two_directories solve "${words[@]:1}"
done <<'END'
--point.differs different.ini
only.ini only.ini
--points.differs --mesh cube:1 --points different.csv
only.csv --mesh cube:1 --points only.csv
malformed.csv:1 --mesh cube:1 --points malformed.csv
--network.differs --mesh cube:1 --network different.json
same0.json --mesh cube:1 --network same0.json
--max-iterations.differs --mesh cube:1 --max-iterations 1RANK
--report.differs --mesh cube:1 --report RANK.json
'0' sameRANK.ini --chunks RANK
END

test_piped_points() {
  mkfifo points.fifo
  run_with_timeout cp rank0/only.csv points.fifo &
  run_on_three_ranks solve --mesh cube:1 --points points.fifo --report piped_points.json
  assert_json piped_points.json '.points == [[0, 0, 2]]'
}
check "rank 0 alone reads a pipe" test_piped_points
