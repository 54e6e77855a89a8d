# The exact field of a sphere about the origin, as a series of spherical waves. Each function takes
# the report of a solve on sphere:N, whose one source, if any, is plane:0,0,1 or on the z axis.
# A complex number is [re, im].
def pi: 4 * (1 | atan);
def complex_add($b): [.[0] + $b[0], .[1] + $b[1]];
def scale($s): [.[0] * $s, .[1] * $s];
def complex_subtract($b): complex_add($b | scale(-1));
def complex_multiply($b): [.[0] * $b[0] - .[1] * $b[1], .[0] * $b[1] + .[1] * $b[0]];
def modulus: hypot(.[0]; .[1]);
def complex_divide($b): ($b | modulus) as $s | complex_multiply([$b[0] / $s, -$b[1] / $s]) | scale(1 / $s);
def exp_i: [cos, sin];
def complex_sum(terms): reduce terms as $term ([0, 0]; complex_add($term));
def norm: map(. * .) | add | sqrt;

# h_n(x) = j_n + i y_n for n = 0 .. last + 1. y_n is stable upward and j_n / j_(n-1) downward, and
# the Wronskian j_n y_(n-1) - j_(n-1) y_n = 1 / x^2 joins the two.
def hankel($x; $last):
  (reduce range(1; $last + 2) as $n ([-($x | cos) / $x, -($x | cos) / $x / $x - ($x | sin) / $x];
    . + [(2 * $n + 1) / $x * .[$n] - .[$n - 1]])) as $y
  | (reduce range($last + 30 + ($x | ceil); 0; -1) as $n ([];
    .[$n] = $x / (2 * $n + 1 - $x * (.[$n + 1] // 0)))) as $ratio
  | [range($last + 2) | [1 / ($x * $x * ($ratio[. + 1] * $y[.] - $y[. + 1])), $y[.]]];

# x h_n'(x), from the h_n(x).
def hankel_derivative($x; $n): . as $h | $h[$n] | scale($n) | complex_subtract($h[$n + 1] | scale($x));

def legendre($x; $last):
  reduce range(1; $last) as $n ([1, $x]; . + [((2 * $n + 1) * $x * .[$n] - $n * .[$n - 1]) / ($n + 1)]);

# For each run, the largest error of the outer pressure over the largest scattered pressure (`field`),
# and likewise of the far field (`far`) and of the pressure in a fluid sphere (`inner`).
def series_errors:
  . as $report | .options as $o | (.mesh.size / (12 | sqrt)) as $a
  | ($o.density * $o["sound-speed"]) as $rho_c | .conditions[0] as $condition
  | .sources[0] as $source | .runs[] | . as $run | .wavenumber as $k | ($k * $a) as $x
  | ($x * $o["sound-speed"] / ($o["inner-sound-speed"] // $o["sound-speed"])) as $xi
  | (20 + $x | ceil) as $last | hankel($x; $last) as $h | hankel($xi; $last) as $hi
  | (if $source.point then hankel($k * $source.point[2]; $last) else null end) as $from_source
  | [range($last + 1) as $n
    # On the surface, u a dp/dr = w p + i k a rho c v.
    | (if $o.problem == "soft" then [0, [1, 0]]
       elif $o.problem == "transmission" then
         [$hi[$n][0], [($hi | hankel_derivative($xi; $n)[0]) * $o.density / $o["inner-density"], 0]]
       elif $condition.impedance then [1, ([0, -$x * $rho_c] | complex_divide($condition.impedance))]
       else [1, [0, 0]] end) as [$u, $w]
    | (if $source.plane then $n * pi / 2 | exp_i
       elif $source.point then $from_source[$n] | complex_multiply([0, $k / 4 / pi])
       else [0, 0] end | scale(2 * $n + 1)) as $incident
    | ($h | hankel_derivative($x; $n)) as $dh
    | (if $n == 0 and $condition.velocity then $condition.velocity | complex_multiply([0, $x * $rho_c]) else [0, 0] end
       | complex_subtract([$u * $dh[0], 0] | complex_subtract($w | scale($h[$n][0])) | complex_multiply($incident))
       | complex_divide($dh | scale($u) | complex_subtract($w | complex_multiply($h[$n])))) as $out
    | {$out, in: ($incident | scale($h[$n][0]) | complex_add($out | complex_multiply($h[$n])) | scale(1 / $hi[$n][0]))}
  ] as $modes
  | def sum_series($direction; term): legendre($direction[2] / ($direction | norm); $last) as $p
      | complex_sum(range($last + 1) as $n | $n | term | scale($p[$n]));
    def incident($point):
      if $source.plane then $k * $point[2] | exp_i
      elif $source.point then ($point | .[2] -= $source.point[2] | norm) as $r | $k * $r | exp_i | scale(1 / (4 * pi * $r))
      else [0, 0] end;
    def relative_error: if length == 0 then null
      else (map(.[0] as $actual | .[1] | complex_subtract($actual) | modulus) | max) / (map(.[1] | modulus) | max) end;
    def points(radius_filter): $report.points // [] | to_entries[] | select(.value | norm / $a | radius_filter)
      | {point: .value, r: (.value | norm), actual: $run.pressure[0][.key]};
  {
    field: [points(. > 0.999) | .point as $point | hankel($k * .r; $last) as $wave
      | [(.actual | complex_subtract(incident($point))),
         sum_series($point; . as $n | $modes[$n].out | complex_multiply($wave[$n]))]]
      | relative_error,
    inner: [points(. <= 0.999 and $o.problem == "transmission") | hankel($xi * .r / $a; $last) as $wave
      | [.actual, sum_series(.point; . as $n | $modes[$n].in | scale($wave[$n][0]))]] | relative_error,
    far: [$report.directions // [] | to_entries[]
      | [$run.far_field[0][.key],
         sum_series(.value; . as $n | $modes[$n].out | complex_multiply(-($n + 1) * pi / 2 | exp_i) | scale(1 / $k))]]
      | relative_error,
    wavenumber: $k, iterations, valid
  };
