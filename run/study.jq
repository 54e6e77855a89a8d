# Definitions for run/scaling and run/scenarios. Unless it is about one run, the input of each is a list
# with one element for each repetition.

# Of an even count, median_by takes the lower of the two middle elements.
def median_by(f): sort_by(f) | .[(length - 1) / 2 | floor];
def median(f): map(f | values) | sort
  | if . == [] then null else (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 end;

# For each mode, the list of its runs.
def list_runs: map(.runs) | transpose;

# One report with each mode's median run. `spread` is the largest relative distance from its time.
def merge_repetitions: .[0] + {runs: (list_runs | map(
  median_by(.seconds.product) as $run
  | (map(.seconds.product / $run.seconds.product - 1 | fabs) | max) as $spread
  | $run + if length > 1 then {$spread} else {} end))};

# ---- Scenarios: a repetition is a report with the keys that run/scenarios adds ----

def round_to($digits): . * pow(10; $digits) | round / pow(10; $digits);

# The median, and after several repetitions the range.
def format_median(f; $digits): map(f | values | round_to($digits))
  | if length == 0 then "" elif length == 1 then "\(.[0])" else "\(median(.) | round_to($digits)) (\(min) to \(max))" end;

def format_overlap: map(select(.overlap)) as $measured
  | if $measured == [] then
      median(.overlap_uncertainty)
      | "left out: " + if . then "the noise is ±\(100 * . | round)" else "too few products" end
    else ($measured | "\(format_median(100 * .overlap; 1)) ±\(100 * median(.overlap_uncertainty) | round_to(1))")
      + if $measured == . then "" else ", from \($measured | length) of \(length) runs" end
    end;

def format_share($target):
  median(.seconds | 100 * .communication_only / (.communication_only + .compute_only))
  | "\(round_to(1))" + if (. / $target - 1 | fabs) > 0.1 then " (misses \($target | round))" else "" end;

def format_rows($name): median(.study.emulated_bits_per_second) as $rate | .[0].study.percent as $target
  | list_runs[]
  | [$name, ($rate / 1e6 | round_to(1)), format_share($target),
     (.[0] | .mode, .algorithm // .exchange, "\(.chunks) x \(.groups)"),
     format_median(1e3 * .seconds.product; 1), format_overlap,
     format_median(.efficiency.transfer; 3), format_median(.unlimited_ratio | values; 3)]
  | "| \(map(tostring) | join(" | ")) |";

# Two standard errors of a run's time, relative to it.
def get_uncertainty:
  (.overlap_uncertainty // infinite) * (.seconds | ([.compute_only, .communication_only] | min) / .product);

def format_list: if length > 1 then "\(.[:-1] | join(", ")) and \(.[-1])" else .[0] end;

# Each mode is compared with the fastest within each repetition, where they ran in turns.
def format_conclusion: list_runs | sort_by(median(.seconds.product)) | .[0] as $fastest
  | map([., $fastest] | transpose | {
      mode: .[0][0].mode,
      ratio: median(.[0].seconds.product / .[1].seconds.product),
      uncertainty: median(map(get_uncertainty | . * .) | add | sqrt)})
  | map(select(.ratio - 1 > .uncertainty)) as $slower | (. - $slower | map(.mode)) as $winners
  | [if length == 1 then "only \($winners[0]) ran"
     elif $winners | length == 1 then "\($winners[0]) wins"
     else "\($winners | format_list) tie within the uncertainty" end,
     ($slower[] | "\(.mode) takes \(.ratio | round_to(2)) times as long")]
  | join("; ") + ".";
